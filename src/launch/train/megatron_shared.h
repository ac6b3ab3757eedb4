/* The flags that Megatron-DeepSpeed kept from Megatron-LM. */
#ifndef RIDGE_LAUNCH_TRAIN_MEGATRON_SHARED_H
#define RIDGE_LAUNCH_TRAIN_MEGATRON_SHARED_H

#include "launch/train/writer.h"

void megatron_add_shape(struct launch_writer *writer);
void megatron_add_batch(struct launch_writer *writer);
void megatron_add_layout(struct launch_writer *writer);
void megatron_add_tokens(struct launch_writer *writer, const char *hugging_face_tokenizer);
void megatron_add_checkpoints(struct launch_writer *writer);

#endif
