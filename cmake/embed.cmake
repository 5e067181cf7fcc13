# zeroset_embed(NAME FILE) builds a file, which may be a generated one, into the library. Then
# `#include "embedded/NAME.h"` declares its bytes, followed by a zero that the size leaves out:
#     extern const char zs_embedded_NAME[];
#     extern const size_t zs_embedded_NAME_size;
function(zeroset_embed name file)
    cmake_path(ABSOLUTE_PATH file)
    set(stem ${PROJECT_BINARY_DIR}/generated/embedded/${name})
    set(symbol zs_embedded_${name})
    file(CONFIGURE OUTPUT ${stem}.h CONTENT
         "#include <stddef.h>\nextern const char ${symbol}[];\nextern const size_t ${symbol}_size;\n")
    file(CONFIGURE OUTPUT ${stem}.c CONTENT [[
__asm__(".pushsection .rodata\n"
        ".global ${symbol}, ${symbol}_size\n"
        ".hidden ${symbol}, ${symbol}_size\n"
        ".balign 8\n"
        "${symbol}_size: .dc.a 1f - ${symbol}\n"
        "${symbol}: .incbin \"${file}\"\n"
        "1: .byte 0\n"
        ".popsection");
]])
    set_source_files_properties(${stem}.c PROPERTIES OBJECT_DEPENDS ${file})
    target_sources(zeroset_objects PRIVATE ${stem}.c)
endfunction()
