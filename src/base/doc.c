#include "base/doc.h"

#include "base/text.h"

const struct doc *doc_get(const struct doc *map, const char *key)
{
    if (!map || map->kind != DOC_MAP) {
        return NULL;
    }
    const struct doc *found = NULL;
    for (size_t i = 0; i < map->count; i++) {
        const struct doc *member = &map->items[i];
        if (name_equal(member->key, key)) {
            if (text_equal(member->key, key)) {
                found = member;
                break;
            }
            found = found ? found : member;
        }
    }
    return found && found->kind != DOC_NULL ? found : NULL;
}

double doc_number(const struct doc *map, const char *key, double fallback)
{
    const struct doc *member = doc_get(map, key);
    return member && member->kind == DOC_NUMBER ? member->number : fallback;
}

const char *doc_text(const struct doc *map, const char *key, const char *fallback)
{
    const struct doc *member = doc_get(map, key);
    return member && member->text ? member->text : fallback;
}

bool doc_bool(const struct doc *map, const char *key, bool fallback)
{
    const struct doc *member = doc_get(map, key);
    return member && member->kind == DOC_BOOL ? member->number != 0 : fallback;
}

size_t doc_length(const struct doc *list)
{
    return list && list->kind == DOC_LIST ? list->count : 0;
}

bool doc_check_keys(const struct doc *map, const char *path, const char *const *known,
                    struct error *error)
{
    for (size_t i = 0; map && map->kind == DOC_MAP && i < map->count; i++) {
        const struct doc *member = &map->items[i];
        if (name_index(member->key, known) == UNSET) {
            return FAIL_AT(error, path, member->line, "unknown key '%.80s'; did you mean '%s'?",
                           member->key, name_nearest(member->key, known, name_count(known)));
        }
    }
    return true;
}
