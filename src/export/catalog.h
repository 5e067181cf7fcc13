// Reading the comments of the shape library. docs/shapes.md gives their form.
#ifndef ZS_EXPORT_CATALOG_H
#define ZS_EXPORT_CATALOG_H

#include <zeroset/catalog.h>

// `text` outlives the catalog. A comment that breaks the form is ZS_BAD_INPUT.
zs_status zs_catalog_parse(const char *text, zs_catalog **catalog, zs_error *error);

#endif
