// The parts of zs_check(). Each fills in its own part of the report.
#ifndef ZS_CHECK_FAULTS_H
#define ZS_CHECK_FAULTS_H

#include "check/blame.h"
#include "check/climb.h"

typedef struct zs_inquiry {
    zs_search search;
    const zs_field *field;
    zs_surface *surface;
    zs_reading *readings; // at both ends of each probe
    zs_trace_log log;
    zs_check_report *report;
    bool faults_alone; // a shortfall is of no interest
} zs_inquiry;

// In this order: each uses what those before it found.
zs_status zs_find_undefined(zs_inquiry *inquiry, zs_error *error);
zs_status zs_find_slope(zs_inquiry *inquiry, zs_error *error);
zs_status zs_find_jumps(zs_inquiry *inquiry, zs_error *error);
zs_status zs_find_seam(zs_inquiry *inquiry, zs_error *error);
zs_status zs_grade_sides(zs_inquiry *inquiry, zs_error *error);

#endif
