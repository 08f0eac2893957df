/* The public calls that read and write models, and their choice of format. */
#include "solver/lp/formats/formats.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "solver/lp/formats/lp_lexer.h"

static bool is_model_file(span folder, span file)
{
    return span_ends_with(file, ".mps") || span_ends_with(file, ".qps") || span_ends_with(file, ".lp");
}

static cantle_status read_model(text_input input, const cantle_options *options, cantle_model **out,
                                cantle_error *error)
{
    static const member_choice choice = {is_model_file, ".mps or .lp file"};
    if (!out)
        return FAIL(error, CANTLE_BAD_INPUT, "the place for the model is NULL");
    *out = NULL;
    OWNED(cantle_model) model = model_allocate();
    if (!model)
        return OUT_OF_MEMORY(error, "the model");
    SCOPED_READER(text);
    TRY(text_open(&text, input, &choice, options, error));
    TRY((lp_recognises(text_head(&text)) ? lp_read : mps_read)(&text, model));
    *out = HAND_OVER(model);
    return CANTLE_OK;
}

cantle_status cantle_model_read(const char *path, const cantle_options *options, cantle_model **out,
                                cantle_error *error)
{
    return read_model((text_input){.path = path}, options, out, error);
}

cantle_status cantle_model_parse(const char *text, size_t size, const char *label, const cantle_options *options,
                                 cantle_model **out, cantle_error *error)
{
    return read_model((text_input){label ? label : "text", true, {text, size}}, options, out, error);
}

cantle_status cantle_model_write(const cantle_model *model, const char *path, const cantle_options *options,
                                 cantle_error *error)
{
    if (!model || !path)
        return FAIL(error, CANTLE_BAD_INPUT, "cantle_model_write needs a model and a path");
    span plain = {path, length_without_compression(path)};
    if (!is_model_file(span_of(""), plain))
        return FAIL(error, CANTLE_BAD_INPUT,
                    "%s: the name must end in .mps or .lp, and after that perhaps .gz, .bz2, .xz or .zst", path);
    text_writer out;
    TRY(writer_open(&out, path, options, error));
    SCRATCH_POOL(scratch);
    return writer_close(&out, (span_ends_with(plain, ".lp") ? lp_write : mps_write)(&out, model, &scratch));
}
