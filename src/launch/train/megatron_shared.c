/* The flags that Megatron-DeepSpeed kept from Megatron-LM. */
#include "launch/train/writer.h"

#define LEARNING_RATE "3e-4"

void megatron_add_shape(struct launch_writer *writer)
{
    const struct model *model = writer->job->model;
    const struct launch_shape *shape = &writer->shape;
    launch_number(writer, "--num-layers", model->layers);
    launch_number(writer, "--hidden-size", model->hidden);
    launch_number(writer, "--ffn-hidden-size",
                  shape->dense ? shape->dense->dense_ffn : shape->routed->expert_ffn);
    launch_number(writer, "--num-attention-heads", shape->attention->heads);
    launch_number(writer, "--kv-channels", shape->attention->v_head_dim);
    launch_word_if(writer, shape->is_gated, "--swiglu");
    launch_word_if(writer, shape->is_gated, "--disable-bias-linear");
    launch_word_if(writer, !model->tied_embeddings, "--untie-embeddings-and-output-weights");
    if (!model->has_dropout) {
        launch_flag(writer, "--attention-dropout", "0");
        launch_flag(writer, "--hidden-dropout", "0");
    }
    launch_number(writer, "--max-position-embeddings",
                  max_int(model->max_positions, writer->job->recipe.seq_len));
    launch_shape_caveat(writer);
}

void megatron_add_batch(struct launch_writer *writer)
{
    const struct recipe *recipe = &writer->job->recipe;
    launch_number(writer, "--seq-length", recipe->seq_len);
    launch_number(writer, "--micro-batch-size", writer->layout->micro_batch);
    launch_number(writer, "--global-batch-size", recipe->global_batch);
    launch_number(writer, "--train-iters", launch_steps(writer->settings));
    launch_flag(writer, "--lr", LEARNING_RATE);
    launch_flag(writer, "--eval-iters", "0");
    launch_number(writer, "--eval-interval", launch_steps(writer->settings));
    launch_word(writer, writer->job->software.wide_precision == DTYPE_FP16 ? "--fp16" : "--bf16");
}

void megatron_add_layout(struct launch_writer *writer)
{
    const struct layout *layout = writer->layout;
    launch_number(writer, "--tensor-model-parallel-size", layout->tp);
    launch_number(writer, "--pipeline-model-parallel-size", layout->pp);
    launch_word_if(writer, layout->tp > 1 && layout->sequence_parallel, "--sequence-parallel");
    if (layout->recompute == RECOMPUTE_SELECTIVE) {
        launch_flag(writer, "--recompute-granularity", "selective");
    }
}

void megatron_add_tokens(struct launch_writer *writer, const char *hugging_face_tokenizer)
{
    const struct launch_settings *settings = writer->settings;
    if (settings->data && settings->weights) {
        launch_flag(writer, "--tokenizer-type", hugging_face_tokenizer);
        launch_flag(writer, "--tokenizer-model", launch_path(writer, settings->weights));
    } else {
        launch_flag(writer, "--tokenizer-type", "NullTokenizer");
        launch_number(writer, "--vocab-size", writer->job->model->vocab);
    }
    if (settings->data) {
        launch_flag(writer, "--data-path", launch_path(writer, settings->data));
    }
    launch_flag(writer, "--split", "100,0,0");
}

void megatron_add_checkpoints(struct launch_writer *writer)
{
    const struct launch_settings *settings = writer->settings;
    writer->out.resumes = true;
    if (settings->save_path) {
        launch_flag(writer, "--save", launch_path(writer, settings->save_path));
        launch_flag(writer, "--load", launch_path(writer, settings->save_path));
        launch_number(writer, "--save-interval", settings->save_steps);
    }
}
