uniform vec2 r = vec2(1, 2);
float map(vec2 p) { float a[3]; a[int(p.x) % 3] = r.y; return a[1] - p[0]; }
