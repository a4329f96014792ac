// SPDX-License-Identifier: GPL-2.0
/* The parser of the schema table, and all that writes out what it accepts. */
#include <stdlib.h>
#include <string.h>

#include "metadata/parse.h"
#include "metadata/render.h"
#include "metadata/serialize.h"
#include "metadata/utf8.h"
#include "input.h"
#include "target.h"

struct metadata {
	char *bytes;
	size_t size;
};

static struct metadata render(const struct schema *schema,
			      enum metadata_format format)
{
	struct metadata metadata;

	metadata.bytes = metadata_render(schema, schema_clock_offset(schema),
					 format, &metadata.size);
	if (!metadata.bytes)
		abort();
	return metadata;
}

static void require_same(struct metadata a, struct metadata b)
{
	if (a.size != b.size || memcmp(a.bytes, b.bytes, a.size))
		abort();
	free(a.bytes);
	free(b.bytes);
}

static void require_utf8(struct metadata text)
{
	char *valid = utf8_copy(text.bytes);

	require_same(text, (struct metadata){ valid, strlen(valid) });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct schema schema = {}, again = {};
	void *table = memcpy(malloc(size), data, size);

	seal_records(table, size);
	schema_parse(&schema, table, size);
	free(table);
	require_utf8(render(&schema, FORMAT_CTF2));
	free(render(&schema, FORMAT_CTF1_PACKETS).bytes);

	/* A repair depends on the stored table giving the same metadata. */
	table = serialize_schema(&schema, &size);
	if (schema.name) {
		if (schema_parse(&again, table, size))
			abort();
		require_same(render(&schema, FORMAT_CTF1),
			     render(&again, FORMAT_CTF1));
	}
	free(table);

	/* With this setting CTF 1 comes in packets, whose headers are not text. */
	schema_remove_setting(&schema, SETTING_PACKET_SCHEMES);
	require_utf8(render(&schema, FORMAT_CTF1));
	schema_free(&again);
	schema_free(&schema);
	return 0;
}
