/* Tables, which queries yield, and their output as CSV or JSON. */
#ifndef EARL_TABLE_H
#define EARL_TABLE_H

#include <earl/object.h>
#include <stdio.h>

/** Rows of cells, in named columns; both count from 0. It keeps the memory of its scope, and never
 *  changes. Ownership: release it with earl_table_destroy(). */
typedef struct earl_table earl_table;

/** Releases a table. Accepts NULL. */
EARL_API void earl_table_destroy(earl_table *table);

/** The number of rows. */
EARL_API size_t earl_table_row_count(const earl_table *table);

/** The name of a column, or NULL past the last. */
EARL_API const char *earl_table_column_name(const earl_table *table, size_t column);

/** What the cells of an existing column hold. */
EARL_API earl_cell_type earl_table_cell_type(const earl_table *table, size_t column);

/** The type of an existing column's objects, or NULL if it holds plain values. */
EARL_API const earl_type *earl_table_target(const earl_table *table, size_t column);

/** "seconds", "bytes", "count", a counter's own unit, or "" for an existing column. */
EARL_API const char *earl_table_unit(const earl_table *table, size_t column);

/** A cell; EARL_NIL outside the table. */
EARL_API int64_t earl_table_cell(const earl_table *table, size_t row, size_t column);

/** The cell as a number, in seconds for a time; NaN if it is missing or no number. */
EARL_API double earl_table_number(const earl_table *table, size_t row, size_t column);

/** The plain value that stands for an object in rows: an event's position, "p3t1" for thread 1 of
 *  process 3, a call path's regions with slashes between them, and any other object's name or
 *  description. A text lasts as long as both the scope and `buffer`. */
EARL_API EARL_NODISCARD earl_error *earl_object_label(earl_scope scope, const earl_type *type,
                                                      earl_id id,
                                                      char buffer[EARL_DESCRIPTION_SIZE],
                                                      earl_value *ret);

/** Writes rows to a stream, one value after another. Text stays text, whatever it holds. An object
 *  is written as earl_object_label() gives it. Threads: one. */
typedef struct earl_sheet earl_sheet;

typedef enum {
  EARL_ROWS_CSV, /**< RFC 4180 with a header line. A missing value is empty. */
  EARL_ROWS_JSON /**< An array with an object for each row. A missing value is null. */
} earl_row_format;

/** Starts to write rows with the columns `names`, which end with NULL and are copied.
 *  Ownership: release `*ret` with earl_sheet_destroy(). Errors: EARL_ERR_ARGUMENT without names.
 */
EARL_API EARL_NODISCARD earl_error *earl_sheet_create(FILE *stream, earl_row_format format,
                                                      const char *const *names, earl_sheet **ret);

/** Writes text as the next value. */
EARL_API void earl_sheet_put_text(earl_sheet *sheet, const char *text);

/** Writes a cell as the next value. Only times and objects need `scope`, and objects `target`. */
EARL_API EARL_NODISCARD earl_error *earl_sheet_put_cell(earl_sheet *sheet, earl_scope scope,
                                                        earl_cell_type type,
                                                        const earl_type *target, int64_t cell);

/** Writes all rows of a table that has as many columns as the sheet. */
EARL_API EARL_NODISCARD earl_error *earl_sheet_put_table(earl_sheet *sheet,
                                                         const earl_table *table);

/** Ends the output and flushes the stream. Errors: EARL_ERR_IO if any write failed. */
EARL_API EARL_NODISCARD earl_error *earl_sheet_finish(earl_sheet *sheet);

/** Releases a sheet, but not its stream. Accepts NULL. */
EARL_API void earl_sheet_destroy(earl_sheet *sheet);

#endif
