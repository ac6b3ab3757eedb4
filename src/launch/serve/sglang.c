#include "launch/serve/writer.h"

/* SGLang's tp is the whole stage, and it divides its limits among the attention ranks. */
void write_sglang(struct engine_writer *writer, const char *checkpoint)
{
    const struct serve_layout layout = writer->layout;
    const struct memory_plan *memory = &writer->replica->memory;
    const double ranks = layout.attention_dp;
    engine_add_word(writer, "python3");
    engine_add_flag(writer, "-m", "sglang.launch_server");
    engine_add_flag(writer, "--model-path", checkpoint);
    engine_add_count(writer, "--tensor-parallel-size", serve_stage_gpus(layout));
    engine_add_size(writer, "--pipeline-parallel-size", layout.pp);
    engine_add_size(writer, "--expert-parallel-size", layout.ep);
    engine_add_size(writer, "--data-parallel-size", layout.attention_dp);
    if (layout.attention_dp > 1) {
        engine_add_word(writer, "--enable-dp-attention");
    }
    engine_add_weights(writer, true);
    engine_add_kv_dtype(writer, "--kv-cache-dtype", "fp8_e4m3");
    engine_add_count(writer, "--context-length", memory->max_model_len);
    engine_add_count(writer, "--max-running-requests", writer->settings->max_sequences * ranks);
    engine_add_count(writer, "--chunked-prefill-size", writer->settings->max_batch_tokens * ranks);
    engine_add_fraction(writer, "--mem-fraction-static",
                        (memory->budget_bytes - memory->activation_bytes) / memory->total_bytes);
    if (writer->role != ROLE_BOTH) {
        engine_add_flag(writer, "--disaggregation-mode",
                        writer->role == ROLE_PREFILL ? "prefill" : "decode");
    }
}
