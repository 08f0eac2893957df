#include "tests/lp/reading.h"

#include "solver/lp/model.h"

#include <stdio.h>

const char *describe_model(const cantle_model *model)
{
    static char text[4096];
    const cantle_lp *lp = &model->lp;
    const csr *a = &model->by_col;
    FILE *out = fmemopen(text, sizeof text, "w");
    fprintf(out, "%s %g", lp->maximize ? "max" : "min", lp->offset + 0);
    for (int32_t col = 0; col < a->rows; col++)
        fprintf(out, "; %s %g [%g,%g]", lp->col_names[col], lp->cost[col], lp->col_lower[col], lp->col_upper[col]);
    for (int32_t row = 0; row < a->cols; row++) {
        fprintf(out, "; %s [%g,%g]", lp->row_names[row], lp->row_lower[row], lp->row_upper[row]);
        for (int32_t col = 0; col < a->rows; col++)
            for (int64_t k = a->start[col]; k < a->start[col + 1]; k++)
                if (a->index[k] == row)
                    fprintf(out, " %g %s", a->value[k], lp->col_names[col]);
    }
    fclose(out);
    return text;
}

cantle_model *parse_model(const char *text)
{
    cantle_model *model = NULL;
    cantle_error error;
    if (cantle_model_parse(text, strlen(text), "f", logging_options(), &model, &error) != CANTLE_OK)
        fail_msg("%s in\n%.1000s", error.message, text);
    return model;
}

void check_readings(const reading *cases, size_t count)
{
    for (const reading *one = cases; one < cases + count; one++) {
        cantle_model *model = parse_model(one->text);
        assert_string_equal(describe_model(model), one->model);
        if (one->warning)
            assert_logged(one->warning);
        else
            assert_string_equal(logged, "");
        cantle_model_destroy(model);
    }
}

void check_refusals(const refusal *cases, size_t count)
{
    for (const refusal *one = cases; one < cases + count; one++) {
        cantle_model *model = NULL;
        assert_fails(cantle_model_parse(one->text, strlen(one->text), "f", NULL, &model, &error), CANTLE_BAD_INPUT,
                     one->message);
        assert_null(model);
    }
}
