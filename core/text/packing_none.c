/* A build without libarchive: bytes are read as stored, and nothing can be compressed. */
#include "core/text/packing.h"

#include "core/error.h"

const char binary_file_advice[] = "if it is compressed, unpack it first, as this build lacks libarchive";

cantle_status unpacker_open(unpacker *in, pool *owner, cantle_error *error)
{
    (void)in, (void)owner, (void)error;
    return CANTLE_OK;
}

cantle_status unpacker_read(unpacker *in, char *to, size_t capacity, size_t *size, cantle_error *error)
{
    return source_read(in->source, to, capacity, size, error);
}

void unpacker_close(unpacker *in)
{
    (void)in;
}

cantle_status packer_open(packer *out, const char *method, cantle_error *error)
{
    (void)method;
    return packer_finish(out, error);
}

cantle_status packer_write(packer *out, span bytes, cantle_error *error)
{
    (void)bytes;
    return packer_finish(out, error);
}

cantle_status packer_finish(packer *out, cantle_error *error)
{
    return FAIL(error, CANTLE_UNSUPPORTED, "cannot compress %s: this build lacks libarchive", out->path);
}

void packer_close(packer *out)
{
    (void)out;
}
