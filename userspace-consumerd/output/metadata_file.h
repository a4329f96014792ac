/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two files that describe a trace's packets: the metadata for CTF readers,
 * and the schema table from which it was rendered, for ktrail.
 */
#ifndef KTRAIL_METADATA_FILE_H
#define KTRAIL_METADATA_FILE_H

#include "output/trace_dir.h"

#define METADATA_FILE "metadata"
#define SCHEMA_FILE ".schema"

/* The module will never use this kind, and the parser skips it. */
#define RENDERING_RECORD_KIND 0x10000

/* The last record of SCHEMA_FILE: how the metadata was made from it. */
struct rendering_record {
	struct ktrail_record record;
	__s64 clock_offset;
	__u64 metadata_size;
	__u32 metadata_crc; /* zlib's CRC-32 */
	__u32 format; /* enum metadata_format */
};

/*
 * Writes both files, in dir->format or else the schema's. Readers see the old
 * text or the new, never a part of one.
 */
int trace_dir_write_metadata(struct trace_dir *dir,
			     const struct schema *schema);

struct trace_identity {
	__u8 uuid[16];
	enum metadata_format format;
	__s64 clock_offset;
};

/*
 * Reads it from the trace in the directory @dir_fd. To carry that trace on, set
 * a trace_dir's format and clock_offset from it, and has_metadata.
 *
 * Says nothing: -ENOENT means no SCHEMA_FILE, and -EBADMSG a damaged one.
 */
int trace_dir_read_identity(int dir_fd, struct trace_identity *identity);

/* The same for all of SCHEMA_FILE. A failure leaves @schema empty. */
int trace_dir_read_schema(int dir_fd, struct schema *schema,
			  struct rendering_record *rendering);

#endif
