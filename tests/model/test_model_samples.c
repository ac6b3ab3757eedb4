/* Real configs and their published counts, which lie outside the repository. */
#include "configs.h"

#include "base/number.h"
#include "base/text.h"
#include "model/builtin.h"
#include "ops/flops.h"

static struct model sample(const char *id)
{
    const struct text_list parts = text_split(test_arena(), id, '/');
    const char *name =
        arena_printf(test_arena(), "samples/models/%s--%s.json", parts.items[0], parts.items[1]);
    return test_model(arena_printf(test_arena(), "--model '%s'", shared_path(name)));
}

/* Rows of source, model, parameters and active parameters, after a header. */
static struct text_list measured_rows(void)
{
    return text_split(test_arena(), text_trim(read_text(shared_path("measurements/model.csv"))),
                      '\n');
}

static void every_published_count_is_met_exactly(void **state)
{
    (void)state;
    const struct text_list rows = measured_rows();
    assert_true(rows.count > 1);
    for (size_t i = 1; i < rows.count; i++) {
        const struct text_list cells = text_split(test_arena(), rows.items[i], ',');
        const struct model model = sample(cells.items[1]);
        assert_string_equal(number_exact(model_parameters(&model)).text, cells.items[2]);
        assert_string_equal(number_exact(model_active_parameters(&model)).text, cells.items[3]);
    }
}

static const char *fingerprint(const struct model *model)
{
    const double tokens = 20000;
    return arena_printf(
        test_arena(), "%s %s %s %s %s %s %d %d %d %d", mixer_pattern(model),
        number_exact(model_parameters(model)).text, number_exact(model_weight_bytes(model)).text,
        number_exact(forward_flops_per_token(model, tokens)).text,
        number_exact(model_cache_bytes(model, DTYPE_BF16, tokens)).text,
        number_exact(model->vision_parameters).text, model->max_positions, model->prediction_layers,
        model->storage.dtype, model->storage.quantised_activations);
}

static void built_ins_match_their_configs(void **state)
{
    (void)state;
    const struct text_list rows = measured_rows();
    int matched = 0;
    for (size_t i = 1; i < rows.count; i++) {
        const char *id = text_split(test_arena(), rows.items[i], ',').items[1];
        struct builtin_model builtin;
        if (builtin_model_find(id, &builtin)) {
            const struct model from_file = sample(id);
            const struct model built_in = test_model(arena_printf(test_arena(), "--model %s", id));
            assert_string_equal(fingerprint(&built_in), fingerprint(&from_file));
            matched++;
        }
    }
    assert_true(matched > 30);
}

static void the_largest_samples_keep_their_structure(void **state)
{
    (void)state;
    const struct model kimi = sample("moonshotai/Kimi-K3");
    assert_true(text_starts(mixer_pattern(&kimi), "rrrfrrrf") &&
                text_ends(mixer_pattern(&kimi), "rff"));
    assert_int_equal(kimi.kinds[1].mlp.expert_inputs, 3584);
    assert_int_equal(kimi.storage.experts, DTYPE_MXFP4);
    assert_int_equal(kimi.storage.mixer, DTYPE_BF16);

    const struct model minimax = sample("nvidia/MiniMax-M3-NVFP4");
    assert_true(text_starts(mixer_pattern(&minimax), "fffsss"));
    assert_int_equal(minimax.storage.experts, DTYPE_NVFP4);
    assert_int_equal(minimax.storage.mixer, DTYPE_MXFP8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_published_count_is_met_exactly),
        cmocka_unit_test(built_ins_match_their_configs),
        cmocka_unit_test(the_largest_samples_keep_their_structure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
