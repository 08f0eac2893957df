#include "core/text/packing.h"

#include "core/base/error.h"
#include "core/base/portable.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

enum { BLOCK_BYTES = 1 << 17 };

const char binary_file_advice[] = "gzip, bzip2, xz, zstd, tar and zip are unpacked, but no other kind of file";

static const char *cause_of(struct archive *archive)
{
    const char *cause = archive_error_string(archive);
    return cause ? cause : "no cause given";
}

static la_ssize_t supply_block(struct archive *archive, void *user, const void **block)
{
    unpacker *in = user;
    size_t size = 0;
    *block = in->buffer;
    if (in->source_error.status != CANTLE_OK ||
        decompressor_read(in->source->expanded, in->buffer, BLOCK_BYTES, &size, &in->source_error) != CANTLE_OK)
        return ARCHIVE_FATAL;
    return (la_ssize_t)size;
}

static cantle_status unpacking_failure(const unpacker *in, cantle_error *error)
{
    if (in->source_error.status != CANTLE_OK)
        return FAIL(error, in->source_error.status, "%s", in->source_error.message);
    if (archive_errno(in->archive) == ENOMEM)
        return OUT_OF_MEMORY(error, "decompression");
    return FAIL(error, CANTLE_BAD_INPUT, "%s: the archive is cut short or damaged (%s)", in->source->file.label,
                cause_of(in->archive));
}

static span last_part(span path)
{
    const char *slash = find_last_byte(path.text, '/', path.size);
    return slash ? span_between(slash + 1, path.text + path.size) : path;
}

static bool is_chosen(const unpacker *in, struct archive_entry *member)
{
    if (archive_format(in->archive) == ARCHIVE_FORMAT_RAW)
        return true;
    const char *path = archive_entry_pathname(member);
    if (!path || archive_entry_filetype(member) != AE_IFREG)
        return false;
    span file = last_part(span_of(path));
    span folder = last_part(span_between(path, file.text > path ? file.text - 1 : path));
    return file.text[0] != '.' && in->choice->accepts(folder, file); /* macOS adds a hidden twin of each file */
}

/* A tar file ends before the compression round it does, and the checksum comes last. */
static cantle_status verify_rest(const unpacker *in, cantle_error *error)
{
    if (in->source_error.status != CANTLE_OK) /* libarchive passes over one while it guesses the format */
        return unpacking_failure(in, error);
    for (size_t size = decompressor_expands(in->source->expanded); size > 0;)
        TRY(decompressor_read(in->source->expanded, in->buffer, BLOCK_BYTES, &size, error));
    return CANTLE_OK;
}

static cantle_status seek_chosen_member(const unpacker *in, bool *found, cantle_error *error)
{
    for (*found = false; !*found;) {
        struct archive_entry *member = NULL;
        int outcome = archive_read_next_header(in->archive, &member);
        if (outcome == ARCHIVE_EOF)
            return verify_rest(in, error);
        if (outcome != ARCHIVE_OK && outcome != ARCHIVE_WARN)
            return unpacking_failure(in, error);
        *found = is_chosen(in, member);
    }
    return CANTLE_OK;
}

/* A tar header is padded with NULs. Plain text is spared a copy through libarchive. */
static bool may_be_archive(const decompressor *in)
{
    enum { TAR_HEADER_BYTES = 512 };
    size_t size = 0;
    const char *head = decompressor_head(in, &size);
    return size < TAR_HEADER_BYTES || memchr(head, 0, TAR_HEADER_BYTES) || memcmp(head, "PK", 2) == 0;
}

cantle_status unpacker_open(unpacker *in, pool *owner, cantle_error *error)
{
    static int (*const supports[])(struct archive *) = {
        archive_read_support_format_tar, archive_read_support_format_zip_streamable, archive_read_support_format_empty,
        archive_read_support_format_raw};
    if (!may_be_archive(in->source->expanded))
        return CANTLE_OK;
    in->buffer = POOL_ARRAY(owner, char, BLOCK_BYTES);
    in->archive = archive_read_new();
    if (!in->buffer || !in->archive)
        return OUT_OF_MEMORY(error, "decompression");
    for (size_t k = 0; k < sizeof supports / sizeof *supports; k++)
        if (supports[k](in->archive) == ARCHIVE_FATAL)
            return OUT_OF_MEMORY(error, "decompression");
    if (archive_read_open(in->archive, in, NULL, supply_block, NULL) != ARCHIVE_OK)
        return unpacking_failure(in, error);
    bool found = false;
    TRY(seek_chosen_member(in, &found, error));
    in->ended = !found;
    if (!found && archive_format(in->archive) != ARCHIVE_FORMAT_EMPTY)
        return FAIL(error, CANTLE_BAD_INPUT, "%s: the archive holds no %s", in->source->file.label, in->choice->noun);
    return CANTLE_OK;
}

cantle_status unpacker_read(unpacker *in, char *to, size_t capacity, size_t *size, cantle_error *error)
{
    if (!in->archive)
        return decompressor_read(in->source->expanded, to, capacity, size, error);
    *size = 0;
    if (in->ended)
        return CANTLE_OK;
    la_ssize_t got = archive_read_data(in->archive, to, capacity);
    if (got < 0)
        return unpacking_failure(in, error);
    *size = (size_t)got;
    in->ended = got == 0;
    bool another = false;
    if (in->ended)
        TRY(seek_chosen_member(in, &another, error));
    if (another)
        return FAIL(error, CANTLE_BAD_INPUT, "%s: the archive holds more than one %s; unpack the one you want",
                    in->source->file.label, in->choice->noun);
    return CANTLE_OK;
}

bool unpacker_has_checksum(const unpacker *in)
{
    return decompressor_expands(in->source->expanded) ||
           (in->archive && (archive_format(in->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP);
}

void unpacker_close(unpacker *in)
{
    archive_read_free(in->archive);
    in->archive = NULL;
}
