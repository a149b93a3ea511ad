#include "report/html/name_list.h"

#include "report/html/data.h"

#include <errno.h>
#include <stdlib.h>

int prof_name_list_init(struct prof_name_list *list, const struct prof_overview_names *names)
{
    const size_t count = (size_t)prof_strings_count(&names->strings) + 1;
    *list = (struct prof_name_list){
        .strings = &names->strings,
        .weights = calloc(count, sizeof *list->weights),
        .places = calloc(count, sizeof *list->places),
    };
    return list->weights && list->places ? 0 : -ENOMEM;
}

static int compare_weights(const void *left, const void *right, void *context)
{
    const double *weights = context;
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    if (weights[a] != weights[b])
        return weights[a] < weights[b] ? 1 : -1;
    return (a > b) - (a < b);
}

int prof_name_list_put(struct prof_name_list *list, struct prof_json *data, size_t budget)
{
    const uint32_t highest = prof_strings_count(list->strings);
    uint32_t *order = calloc((size_t)highest + 1, sizeof *order);
    if (!order)
        return -ENOMEM;
    uint32_t count = 0;
    for (uint32_t name = PROF_NAME_LEFT_OUT + 1; name <= highest; name++) {
        if (list->weights[name] > 0)
            order[count++] = name;
    }
    qsort_r(order, count, sizeof *order, compare_weights, list->weights);

    const size_t end = data->out->size + budget;
    prof_json_begin_array(data, "names");
    prof_data_name(data, NULL, prof_strings_text(list->strings, PROF_NAME_LEFT_OUT));
    for (uint32_t i = 0; i < count && data->out->size < end; i++) {
        prof_data_name(data, NULL, prof_strings_text(list->strings, order[i]));
        list->places[order[i]] = i + 1;
    }
    prof_json_end_array(data);
    free(order);
    return 0;
}

void prof_name_list_free(struct prof_name_list *list)
{
    free(list->weights);
    free(list->places);
}
