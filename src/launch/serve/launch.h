/* The command that starts one replica under vLLM, SGLang or TensorRT-LLM. */
#ifndef RIDGE_LAUNCH_SERVE_LAUNCH_H
#define RIDGE_LAUNCH_SERVE_LAUNCH_H

#include "launch/serve/writer.h"

/* The caveat of a replica that spans nodes. */
extern const char CAVEAT_SEVERAL_NODES[];

/* `checkpoint` is the folder or repository that the engine loads. */
struct engine_command engine_command_of(struct arena *arena, const struct replica *replica,
                                        enum role role, const char *checkpoint);

/* For a shell, broken before flags into lines that fit a terminal. */
const char *engine_command_text(struct arena *arena, const struct text_list *words);

#endif
