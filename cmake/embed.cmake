# zeroset_embed(NAME FILE) builds a file, which may be a generated one, into the library. Then
# `#include "embedded/NAME.h"` declares its bytes, followed by a zero that the size leaves out:
#     extern const char zs_embedded_NAME[];
#     extern const size_t zs_embedded_NAME_size;
if(CMAKE_SCRIPT_MODE_FILE)
    file(READ ${INPUT} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    file(WRITE ${OUTPUT} "#include \"embedded/${NAME}.h\"\n"
                         "const char zs_embedded_${NAME}[] = \"${escaped}\";\n"
                         "const size_t zs_embedded_${NAME}_size = sizeof zs_embedded_${NAME} - 1;\n")
    return()
endif()

function(zeroset_embed name file)
    cmake_path(ABSOLUTE_PATH file)
    set(stem ${PROJECT_BINARY_DIR}/generated/embedded/${name})
    file(CONFIGURE OUTPUT ${stem}.h CONTENT
         "#include <stddef.h>\nextern const char zs_embedded_${name}[];\nextern const size_t zs_embedded_${name}_size;\n")
    add_custom_command(OUTPUT ${stem}.c
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${stem}.c -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        VERBATIM)
    target_sources(zeroset_objects PRIVATE ${stem}.c)
endfunction()
