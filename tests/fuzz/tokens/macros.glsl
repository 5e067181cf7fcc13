#version 300 es
#pragma once
#define JOIN(a, b) a ## b
#define R (1. + \
    __LINE__)
#if defined(R) && (3 << 2) / 2 % 5 > -1 || !HW_PERFORMANCE
#undef R
#elif 0x1F ? 1 : 0
#error no
#else
#line 7
#endif
#ifndef R
#extension all : warn
#endif
#define mainImage(c, f) c = vec4(JOIN(1, 0)) /* a */ // b
