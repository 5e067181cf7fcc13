# <zeroset/shapes.h>, which the command writes from the shape library.
set(shapes_header ${PROJECT_BINARY_DIR}/include/zeroset/shapes.h)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/zeroset)
add_custom_command(OUTPUT ${shapes_header} COMMAND zeroset shapes -o ${shapes_header} DEPENDS zeroset VERBATIM)
add_custom_target(zeroset_shapes_header ALL DEPENDS ${shapes_header})

add_library(zeroset_shapes INTERFACE)
add_dependencies(zeroset_shapes zeroset_shapes_header)
target_include_directories(zeroset_shapes INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(zeroset_shapes INTERFACE m)
