<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-smtrace">
    <comment>smscope trace</comment>
    <icon name="smscope"/>
    <glob pattern="*.smtrace"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x89SMTRC\r\n"/>
    </magic>
  </mime-type>
</mime-info>
