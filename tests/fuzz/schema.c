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

static char *render(const struct schema *schema, enum metadata_format format)
{
	size_t size;
	char *text = metadata_render(schema, schema_clock_offset(schema),
				     format, &size);

	if (!text)
		abort();
	return text;
}

static void require_same(char *a, char *b)
{
	if (strcmp(a, b))
		abort();
	free(a);
	free(b);
}

static void require_utf8(char *text)
{
	require_same(text, utf8_copy(text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct schema schema = {}, again = {};
	void *table = memcpy(malloc(size), data, size);

	seal_records(table, size);
	schema_parse(&schema, table, size);
	free(table);
	require_utf8(render(&schema, FORMAT_CTF1));
	require_utf8(render(&schema, FORMAT_CTF2));
	free(render(&schema, FORMAT_CTF1_PACKETS));

	/* A repair depends on the stored table giving the same metadata. */
	table = serialize_schema(&schema, &size);
	if (schema.name) {
		if (schema_parse(&again, table, size))
			abort();
		require_same(render(&schema, FORMAT_CTF1),
			     render(&again, FORMAT_CTF1));
	}
	free(table);
	schema_free(&again);
	schema_free(&schema);
	return 0;
}
