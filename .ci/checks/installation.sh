#!/usr/bin/env bash
# Installs the build beside the command, and uses it from outside the checkout in each way that the manual shows.
set -euxo pipefail
build=$(dirname "$1")
source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# The Debian package, unpacked, renders the prism.
cpack --config "$build/CPackConfig.cmake" -B package
dpkg-deb --field package/zeroset_*.deb Depends | grep 'libc6.*libstdc++'
dpkg-deb --extract package/zeroset_*.deb root
root/usr/bin/zeroset render root/usr/share/doc/zeroset/examples/prism.glsl --size 160x90 -o prism.png
file prism.png | grep 'PNG image data, 160 x 90'

# An installed prefix still works after it has moved.
cmake --install "$build" --prefix "$PWD/elsewhere"
mv elsewhere prefix
export PATH=$PWD/prefix/bin:$PATH PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
objdump -p prefix/lib/libzeroset.so | grep -E 'SONAME +libzeroset\.so\.[0-9.]+$'
diff <(nm -D --defined-only --format=just-symbols prefix/lib/libzeroset.so | sort) \
    <(cat prefix/include/zeroset/*.h | tr '\n' ' ' | grep -oP 'ZS_API [\w *]*?\Kzs_\w+(?=\()' | sort)
nm --defined-only --extern-only --format=just-symbols prefix/lib/libzeroset.a | sed '/^zs_\|^DW\./d' | diff /dev/null -

mkdir user
cat >user/main.c <<'END'
#include <zeroset/shapes.h>
#include <zeroset/zeroset.h>

int main(void)
{
    zs_context *context;
    zs_field *field;
    zs_field_options options = zs_field_defaults();
    options.expression = "sdIsoscelesPrism(p, .6, 1., .4)";
    float point[] = {0, 3, 0}, value;
    if (zs_context_create(NULL, &context, NULL) || zs_field_load(context, NULL, &options, &field, NULL) ||
        zs_field_values(field, point, 1, &value, NULL))
        return 1;
    return fabsf(value - 2) > 1e-6f || value != zs_sdIsoscelesPrism(zs_xyz(0, 3, 0), .6f, 1, .4f);
}
END
cp user/main.c user/main.cpp

read -ra flags <<<"$(pkg-config --cflags --libs zeroset)"
for compiler in cc:c c++:cpp; do
    "${compiler%:*}" -Wall -Wextra -Werror "user/main.${compiler#*:}" "${flags[@]}" -o main
    LD_LIBRARY_PATH=prefix/lib ./main
done
read -ra flags <<<"$(pkg-config --static --cflags --libs zeroset)"
cc user/main.c "${flags[@]/#-lzeroset/-l:libzeroset.a}" -o main
./main

mapfile -t pages < <(grep -l '^\$ .*pkg-config' "$source"/docs/*.md)
ZEROSET_INSTALLED=1 LD_LIBRARY_PATH=$PWD/prefix/lib bash "$source/tests/docs/test_pages.sh" prefix/bin/zeroset "${pages[@]}"

cat >user/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(user C CXX)
if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(zeroset GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
    FetchContent_MakeAvailable(zeroset)
else()
    find_package(zeroset 0.1 REQUIRED)
endif()
add_executable(static main.c)
add_executable(shared main.cpp)
target_link_libraries(shared zeroset::zeroset zeroset::shapes)
target_link_libraries(static zeroset::static zeroset::shapes)
END
build_user() {
    cmake -G Ninja -S user -B "$@"
    cmake --build "$1"
    "$1/shared"
    "$1/static"
}
build_user found -DCMAKE_PREFIX_PATH="$PWD/prefix"

# A clone builds without the optional libraries, against the newest glslang, and draws the same picture.
mkdir -p absent/vulkan
echo "#error" >absent/vulkan/vulkan_core.h
micromamba create --yes --quiet --prefix "$PWD/conda" --override-channels --channel conda-forge glslang
build_user fetched -DREPOSITORY="file://$source" -DCOMMIT="$(git -C "$source" rev-parse HEAD)" \
    -DCMAKE_PREFIX_PATH="$PWD/conda" -DZEROSET_VULKAN=OFF -DZEROSET_SDL2=OFF -DCMAKE_C_FLAGS="-I$PWD/absent"
cloned=fetched/_deps/zeroset-build/zeroset
ldd $cloned | grep "$PWD/conda/lib/libglslang"
$cloned render fetched/_deps/zeroset-src/examples/prism.glsl --size 160x90 -o cloned.png
cmp prism.png cloned.png
($cloned eval -e p.x --at 1,2,3 --device gpu 2>&1 || true) | grep 'built without Vulkan'

# The man page has every command's options, and the shells complete commands, options and choices.
groff -man -ww -Tascii -P-cbou -rLL=200n prefix/share/man/man1/zeroset.1 >manual 2>warnings
diff warnings /dev/null
for command in $(zeroset --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    for option in $(zeroset "$command" --help | grep -oP '^  (-., )?\K--[a-z0-9-]+'); do
        grep -qE -- "^ +(-., )?$option( |$)" manual
    done
done

in_bash() {
    bash -c 'source prefix/share/bash-completion/completions/zeroset; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
             _zeroset zeroset "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"' - zeroset "$@"
}
[[ $(in_bash ren) == render && $(in_bash export --fo) == --format && $(in_bash eval --device c) == cpu ]]

# zsh completes only on a terminal.
cat >complete.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath+=$PWD/prefix/share/zsh/vendor-completions; autoload compinit; compinit -uD'
zpty -w shell $'zeroset expo\t--form\tshadert\t\C-aecho typed: '
zpty -r shell line $'*\ntyped: *\n'
print -r -- $line
zpty -d shell
END
timeout 30 zsh -f complete.zsh | grep '^typed: zeroset export --format shadertoy'
