from smscope.programs import smscope

smscope()
