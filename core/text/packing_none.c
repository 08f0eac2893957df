/* A build without libarchive: no archive is opened. */
#include "core/text/packing.h"

const char binary_file_advice[] = "if it is an archive, unpack it first, as this build lacks libarchive";

cantle_status unpacker_open(unpacker *in, pool *owner, cantle_error *error)
{
    return CANTLE_OK;
}

cantle_status unpacker_read(unpacker *in, char *to, size_t capacity, size_t *size, cantle_error *error)
{
    return decompressor_read(in->source->expanded, to, capacity, size, error);
}

bool unpacker_has_checksum(const unpacker *in)
{
    return decompressor_expands(in->source->expanded);
}

void unpacker_close(unpacker *in)
{
}
