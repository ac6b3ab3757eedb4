/* The results of `vllm bench serve`, as it prints them and as --save-result writes them. */
#ifndef RIDGE_READERS_SERVING_VLLM_BENCH_H
#define RIDGE_READERS_SERVING_VLLM_BENCH_H

#include "readers/reader.h"

extern const struct line_reader VLLM_BENCH_READER;
extern const struct json_reader VLLM_BENCH_JSON_READER;

#endif
