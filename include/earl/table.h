/* Tables, which queries yield, and their output as CSV or JSON. */
#ifndef EARL_TABLE_H
#define EARL_TABLE_H

#include <earl/object.h>
#include <stdio.h>

/** Rows of cells, in named columns; both count from 0. It keeps the memory of its scope, and never
 *  changes. Ownership: release it with earl_table_destroy(). */
typedef struct earl_table earl_table;

/** What a column holds. */
typedef struct {
  const char *name;
  const char *unit; /**< As earl_table_unit() gives it, or NULL. */
  earl_cell_type type;
  const earl_type *target; /**< The type of its objects, and else NULL. */
} earl_table_column;

/** Makes a table of copies of `cells`, row by row, and of their text. `scope` may be all zeros if
 *  no column holds objects or EARL_CELL_SECONDS.
 *  Errors: EARL_ERR_ARGUMENT for no columns, two of one name, or an id that names no object. */
EARL_API EARL_NODISCARD earl_error *earl_table_make(earl_scope scope,
                                                    const earl_table_column *columns,
                                                    size_t column_count, const int64_t *cells,
                                                    size_t row_count, earl_table **ret);

/** Where its objects live. A table that was made without a trace has an empty one. */
EARL_API earl_scope earl_table_scope(const earl_table *table);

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

typedef enum {
  EARL_JOIN_INNER, /**< Only the rows that have a match. */
  EARL_JOIN_LEFT,  /**< The other rows of the left table too. */
  EARL_JOIN_FULL   /**< And then those of the right one. */
} earl_join;

/** Pairs the rows that are equal in the columns `keys`, which end with NULL, in the order of
 * `left`. Missing keys are equal, and regions go by name. The columns are those of `left`, and then
 * the others of `right`, with `suffix` after a name that is taken. If both tables hold objects or
 * times of different traces, the keys and the right one's columns become labels and plain numbers.
 *  Errors: EARL_ERR_ARGUMENT for an unknown key, or one that holds text only on one side;
 *  EARL_ERR_LIMIT if repeated keys would add more than 2^24 rows. */
EARL_API EARL_NODISCARD earl_error *earl_table_join(const earl_table *left, const earl_table *right,
                                                    const char *const *keys, earl_join how,
                                                    const char *suffix, earl_table **ret);

/** Spreads the column `value` out: a row for each value of `keys`, which end with NULL, as they
 *  first occur; and after those, a column for each value of the column `across`, in order.
 *  Errors: EARL_ERR_ARGUMENT for an unknown column, or if two rows fall into one cell;
 *  EARL_ERR_LIMIT past 2^24 empty cells. */
EARL_API EARL_NODISCARD earl_error *earl_table_pivot(const earl_table *table,
                                                     const char *const *keys, const char *across,
                                                     const char *value, earl_table **ret);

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
