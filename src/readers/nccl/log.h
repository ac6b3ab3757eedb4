/* What NCCL and RCCL print under NCCL_DEBUG=INFO or WARN. */
#ifndef RIDGE_READERS_NCCL_LOG_H
#define RIDGE_READERS_NCCL_LOG_H

#include "readers/reader.h"

extern const struct line_reader NCCL_LOG_READER;

#endif
