# The command, which sees the public headers alone.
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(zeroset ${command_sources})
target_include_directories(zeroset PRIVATE cli)
target_link_libraries(zeroset PRIVATE zeroset_static PkgConfig::JANSSON Threads::Threads m)

# The window needs SDL2's headers now, and its library only when it opens.
pkg_check_modules(SDL2 sdl2)
option(ZEROSET_SDL2 "Build the window of zeroset view" ${SDL2_FOUND})
if(ZEROSET_SDL2)
    file(GLOB window_sources CONFIGURE_DEPENDS cli/view/*.c)
    target_sources(zeroset PRIVATE ${window_sources})
    target_include_directories(zeroset SYSTEM PRIVATE ${SDL2_INCLUDE_DIRS})
else()
    set_source_files_properties(cli/view.c PROPERTIES COMPILE_DEFINITIONS ZS_NO_WINDOW)
endif()
