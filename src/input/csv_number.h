/* Numbers as spreadsheets of any locale print them. */
#ifndef RIDGE_INPUT_CSV_NUMBER_H
#define RIDGE_INPUT_CSV_NUMBER_H

#include "base/common.h"

/* Reads all of `text`, taking `mark` ('.' or ',') as the decimal mark and the other for groups. */
bool csv_parse_marked(const char *text, char mark, double *out);

#endif
