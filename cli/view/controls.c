#include "controls.h"

#include "camera.h"

#include <math.h>
#include <string.h>

enum { KEY_PIXELS = 24 };

static const double radians_a_pixel = 0.007, zoom_a_notch = 1.15;

const char view_help[] = "1 to 5       shader, lit, slice, regions, error\n"
                         "drag, arrows orbit; pan a slice; a shader's iMouse\n"
                         "right drag   pan (or with Shift); probe a slice\n"
                         "wheel, + -   zoom\n"
                         "X Y Z        slice along that axis\n"
                         "[ ]          move the slice (or Shift and wheel)\n"
                         "F            frame the solid again\n"
                         "space        play, pause\n"
                         ", .          a frame back, forward\n"
                         "R            rewind\n"
                         "S            save the picture\n"
                         "Tab          lend the keys to a shader, or take them\n"
                         "H            this help\n"
                         "Q, Esc       quit";

// From now on the user steers, and a reload leaves the view alone. False if there is nothing to steer.
static bool take_over(view_controls *controls, const view_picture *shown)
{
    view_request *request = &controls->request;
    if (!shown->width || shown->mode == VIEW_SHADER || shown->framings != request->framings)
        return false;
    if (view_is_plot(shown->mode) && request->window[0] == request->window[2]) {
        memcpy(request->window, shown->window, sizeof request->window);
        request->plane = shown->plane;
    } else if (!view_is_plot(shown->mode) && request->camera.view != ZS_VIEW_CAMERA) {
        request->camera = shown->camera;
        cli_camera_axes axes = cli_camera_find_axes(&request->camera);
        bool z_up = fabs(axes.right[2]) < 1e-3 && fabs(axes.right[1]) > 0.1;
        memcpy(controls->pole, (double[]){0, !z_up, z_up}, sizeof controls->pole);
    }
    controls->changed = true;
    return true;
}

static double plot_pixel(const float window[4], const view_picture *shown)
{
    return fmax(((double)window[2] - window[0]) / shown->frame[2],
                ((double)window[3] - window[1]) / shown->frame[3]);
}

// Where the pointer is along one of a plot's axes.
static double plot_place(const view_controls *controls, const view_picture *shown, const int pointer[2],
                         int axis)
{
    const float *window = controls->request.window;
    double off_middle = pointer ? pointer[axis] + 0.5 - shown->frame[axis] - shown->frame[axis + 2] / 2. : 0;
    return ((double)window[axis] + window[axis + 2]) / 2 +
           plot_pixel(window, shown) * (axis ? -off_middle : off_middle);
}

static void probe(view_controls *controls, const view_picture *shown)
{
    if (!take_over(controls, shown))
        return;
    for (int axis = 0; axis < 2; axis++)
        controls->request.probe[axis] = (float)plot_place(controls, shown, controls->pointer, axis);
    controls->request.has_probe = true;
}

static void orbit(view_controls *controls, double right, double down)
{
    zs_camera *camera = &controls->request.camera;
    cli_camera_turn(camera, controls->pole, -right * radians_a_pixel);
    cli_camera_axes axes = cli_camera_find_axes(camera);
    int pole = controls->pole[1] != 0 ? 1 : 2;
    double pitch = atan2(axes.back[pole], fabs(axes.up[pole])),
           wanted = fmin(fmax(pitch + down * radians_a_pixel, -M_PI_2), M_PI_2);
    cli_camera_turn(camera, axes.right, pitch - wanted);
}

// Indoors, an orbit would go through the walls.
static void look_around(view_controls *controls, double right, double down)
{
    zs_camera *camera = &controls->request.camera, before = *camera;
    orbit(controls, -right / 2, -down / 2);
    for (int i = 0; i < 3; i++) {
        camera->target[i] += before.eye[i] - camera->eye[i];
        camera->eye[i] = before.eye[i];
    }
}

// What is under the pointer follows it.
static void drag(view_controls *controls, const view_picture *shown, double right, double down, bool pans)
{
    view_request *request = &controls->request;
    if (!take_over(controls, shown))
        return;
    if (!view_is_plot(shown->mode) && request->camera.mirrored)
        right = -right;
    if (view_is_plot(shown->mode)) {
        double pixel = plot_pixel(request->window, shown);
        for (int i = 0; i < 4; i++)
            request->window[i] += (float)(pixel * (i % 2 ? down : -right));
    } else if (pans) {
        cli_camera_pan(&request->camera, -right / request->height, down / request->height);
    } else {
        (shown->enclosed ? look_around : orbit)(controls, right, down);
    }
}

// A plot grows about the pointer, or with NULL about its middle.
static void zoom(view_controls *controls, const view_picture *shown, double notches, const int *pointer)
{
    if (!take_over(controls, shown))
        return;
    double factor = pow(zoom_a_notch, -notches);
    if (!view_is_plot(shown->mode)) {
        (shown->enclosed ? cli_camera_walk : cli_camera_approach)(&controls->request.camera, factor);
        return;
    }
    float *window = controls->request.window;
    double pixel = plot_pixel(window, shown), size = fabsf(window[0]) + fabsf(window[1]);
    if (factor < 1 ? pixel < 1e-7 * size + 1e-20 : pixel > 1e6)
        return;
    for (int axis = 0; axis < 2; axis++) {
        double fixed = plot_place(controls, shown, pointer, axis);
        for (int i = axis; i < 4; i += 2)
            window[i] = (float)(fixed + (window[i] - fixed) * factor);
    }
}

// By a round step of a few pixels.
static void move_plane(view_controls *controls, const view_picture *shown, int steps)
{
    if (!view_is_plot(shown->mode) || !take_over(controls, shown))
        return;
    double step = pow(10, floor(log10(20 * plot_pixel(controls->request.window, shown))));
    float *offset = &controls->request.plane.offset;
    *offset = (float)((round(*offset / step) + steps) * step);
}

static void frame_again(view_request *request)
{
    request->camera = zs_render_defaults().camera;
    request->plane.offset = NAN;
    memset(request->window, 0, sizeof request->window);
    request->has_probe = false;
    request->framings++;
}

static void slice_along(view_request *request, int axis)
{
    request->mode = view_is_plot(request->mode) ? request->mode : VIEW_SLICE;
    request->plane = (zs_plane){{axis == 0, axis == 1, axis == 2}, NAN};
    memset(request->window, 0, sizeof request->window);
    request->has_probe = false;
    request->framings++;
}

// Returns whether the key changes the request by itself.
static bool press(view_controls *controls, const SDL_Keysym *key, const view_picture *shown)
{
    view_request *request = &controls->request;
    SDL_Keycode code = key->sym;
    // By place, since some layouts need Shift for digits.
    if (key->scancode >= SDL_SCANCODE_1 && key->scancode <= SDL_SCANCODE_5) {
        request->mode = (view_mode)(key->scancode - SDL_SCANCODE_1);
        return true;
    }
    switch (code) {
    case SDLK_x:
    case SDLK_y:
    case SDLK_z: slice_along(request, code - SDLK_x); return true;
    case SDLK_f: frame_again(request); return true;
    case SDLK_r:
        request->time = controls->start_time;
        request->rewinds++;
        return true;
    case SDLK_COMMA:
    case SDLK_PERIOD:
        controls->playing = false;
        request->time += (code == SDLK_COMMA ? -1. : 1.) / VIEW_FRAME_RATE;
        return true;
    case SDLK_LEFT:
    case SDLK_RIGHT:
        drag(controls, shown, code == SDLK_LEFT ? -KEY_PIXELS : KEY_PIXELS, 0, controls->shifted);
        break;
    case SDLK_UP:
    case SDLK_DOWN:
        drag(controls, shown, 0, code == SDLK_UP ? -KEY_PIXELS : KEY_PIXELS, controls->shifted);
        break;
    case SDLK_PLUS:
    case SDLK_EQUALS:
    case SDLK_KP_PLUS: zoom(controls, shown, 1, NULL); break;
    case SDLK_MINUS:
    case SDLK_KP_MINUS: zoom(controls, shown, -1, NULL); break;
    case SDLK_LEFTBRACKET: move_plane(controls, shown, -1); break;
    case SDLK_RIGHTBRACKET: move_plane(controls, shown, 1); break;
    case SDLK_SPACE: controls->playing = !controls->playing; break;
    case SDLK_s: controls->saving = true; break;
    case SDLK_h: controls->helping = !controls->helping; break;
    case SDLK_q:
    case SDLK_ESCAPE: controls->quitting = true; break;
    default: break;
    }
    return false;
}

// JavaScript's keyCode, or 0.
static uint8_t browser_code(SDL_Keycode key)
{
    static const struct {
        SDL_Keycode key;
        uint8_t code;
    } others[] = {{SDLK_LSHIFT, 16}, {SDLK_RSHIFT, 16}, {SDLK_LCTRL, 17},  {SDLK_RCTRL, 17},
                  {SDLK_LALT, 18},   {SDLK_RALT, 18},   {SDLK_PAGEUP, 33}, {SDLK_PAGEDOWN, 34},
                  {SDLK_END, 35},    {SDLK_HOME, 36},   {SDLK_LEFT, 37},   {SDLK_UP, 38},
                  {SDLK_RIGHT, 39},  {SDLK_DOWN, 40},   {SDLK_DELETE, 46}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i].key == key)
            return others[i].code;
    if (key >= SDLK_a && key <= SDLK_z)
        return (uint8_t)(key - SDLK_a + 'A');
    return key <= SDLK_SPACE || (key >= SDLK_0 && key <= SDLK_9) ? (uint8_t)key : 0;
}

static void handle_key(view_controls *controls, const SDL_KeyboardEvent *event, const view_picture *shown)
{
    bool down = event->state == SDL_PRESSED, for_shader = shown->mode == VIEW_SHADER;
    uint8_t *count = &controls->request.keys[browser_code(event->keysym.sym)];
    controls->shifted = event->keysym.mod & KMOD_SHIFT;
    if (*count % 2 != down && (!down || controls->keys_lent)) {
        ++*count;
        controls->changed = true;
    }
    // A desktop's own shortcuts hold these.
    bool plain = !(event->keysym.mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI));
    SDL_Keycode code = event->keysym.sym;
    if (event->repeat && (code == SDLK_TAB || code == SDLK_SPACE || code == SDLK_h || code == SDLK_s))
        return;
    if (down && plain && code == SDLK_TAB)
        controls->keys_lent = for_shader && !controls->keys_lent;
    else if (down && plain && !controls->keys_lent)
        controls->changed |= press(controls, &event->keysym, shown);
}

static void point_at(view_controls *controls, int x, int y)
{
    view_request *request = &controls->request;
    request->mouse[0] = ((float)x + 0.5f) / (float)request->width;
    request->mouse[1] = 1 - ((float)y + 0.5f) / (float)request->height;
    controls->changed = true;
}

static void handle_button(view_controls *controls, const SDL_MouseButtonEvent *event,
                          const view_picture *shown)
{
    view_request *request = &controls->request;
    bool down = event->state == SDL_PRESSED;
    if (down && event->button == SDL_BUTTON_RIGHT && view_is_plot(shown->mode))
        probe(controls, shown);
    if (event->button != SDL_BUTTON_LEFT || (down ? shown->mode != VIEW_SHADER : !request->button_down))
        return;
    point_at(controls, event->x, event->y);
    request->button_down = down;
    request->clicks += down;
    if (down)
        memcpy(request->click, request->mouse, sizeof request->click);
}

void view_controls_handle(view_controls *controls, const SDL_Event *event, const view_picture *shown)
{
    const SDL_MouseMotionEvent *motion = &event->motion;
    switch (event->type) {
    case SDL_QUIT: controls->quitting = true; break;
    case SDL_KEYDOWN:
    case SDL_KEYUP: handle_key(controls, &event->key, shown); break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: handle_button(controls, &event->button, shown); break;
    case SDL_MOUSEMOTION:
        memcpy(controls->pointer, (int[]){motion->x, motion->y}, sizeof controls->pointer);
        if (controls->request.button_down)
            point_at(controls, motion->x, motion->y);
        else if (motion->state & SDL_BUTTON_RMASK && view_is_plot(shown->mode))
            probe(controls, shown);
        else if (motion->state)
            drag(controls, shown, motion->xrel, motion->yrel,
                 controls->shifted || motion->state != SDL_BUTTON_LMASK);
        break;
    case SDL_MOUSEWHEEL:
        if (controls->shifted)
            move_plane(controls, shown, event->wheel.y);
        else
            zoom(controls, shown, event->wheel.y, controls->pointer);
        break;
    default: break;
    }
}
