# Script mode: writes INPUT's bytes to OUTPUT as the function smscope::embedded::NAME.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace smscope::embedded {
std::string_view ${NAME}() {
    static const unsigned char bytes[] = {${bytes} 0};
    return {reinterpret_cast<const char*>(bytes), sizeof bytes - 1};
}
}
")
