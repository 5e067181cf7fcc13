# The command, which sees the public headers alone.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(zeroset ${command_sources})
target_link_libraries(zeroset PRIVATE zeroset_static PkgConfig::JANSSON m)
