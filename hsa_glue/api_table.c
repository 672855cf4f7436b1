// SPDX-License-Identifier: MIT
#include "hsa_glue/api_table.h"

#include "hsa_glue/rocr.h"

/* Within a major version the tables only grow, but for the two calls that inserted_bytes() names.
 */
#define NEWEST_ROOT 3
#define NEWEST_CORE 2
#define NEWEST_AMD 2
#define SMALLEST_CORE 984
#define SMALLEST_AMD 328

/* Byte offsets in ROCr 5.2. */
static const struct {
	uint16_t offset;
	bool in_amd;
	bool moved_later;
} entries[KH_ENTRIES] = {
	[KH_QUEUE_CREATE] = { 72 },
	[KH_QUEUE_DESTROY] = { 88 },
	[KH_SIGNAL_DESTROY] = { 320 },
	[KH_EXECUTABLE_DESTROY] = { 688 },
	[KH_EXECUTABLE_LOAD_LEGACY] = { 696 },
	[KH_EXECUTABLE_FREEZE] = { 704 },
	[KH_EXECUTABLE_LOAD] = { 976 },
	[KH_SET_PROFILER_ENABLED] = { 32, .in_amd = true },
	[KH_SET_CU_MASK] = { 96, .in_amd = true },
	[KH_INTERCEPT_CREATE] = { 296, .in_amd = true, .moved_later = true },
	[KH_INTERCEPT_REGISTER] = { 304, .in_amd = true, .moved_later = true },
};

static int check_version(const char *name, const struct kh_table_version *version, uint32_t newest,
			 size_t smallest, struct kfdprof_error *error)
{
	if (!version)
		return failure(error, -ELIBBAD, "ROCr gave no %s table", name);
	if (version->major < 1 || version->major > newest || version->size < smallest)
		return failure(error, -ELIBBAD,
			       "ROCr's %s table is of version %u with %u bytes, which kfdprof does "
			       "not know; it supports ROCm 5.2 to 7",
			       name, version->major, version->size);
	return 0;
}

int kh_api_table_check(const struct kh_api_table *table, struct kfdprof_error *error)
{
	return check_version("API", table ? &table->version : NULL, NEWEST_ROOT, sizeof(*table),
			     error) ?:
		       check_version("core API", table->core, NEWEST_CORE, SMALLEST_CORE, error) ?:
		       check_version("AMD extension", table->amd, NEWEST_AMD, SMALLEST_AMD, error);
}

/* ROCm 5 put two calls into the middle of the table without changing its major version. */
static size_t inserted_bytes(void)
{
	return sizeof(void *) * (!!kh_rocr_symbol(NULL, "hsa_amd_memory_async_copy_on_engine") +
				 !!kh_rocr_symbol(NULL, "hsa_amd_memory_copy_engine_status"));
}

void **kh_api_table_entry(const struct kh_api_table *table, enum kh_entry entry)
{
	char *base = (char *)(entries[entry].in_amd ? table->amd : table->core);

	return (void **)(base + entries[entry].offset +
			 (entries[entry].moved_later ? inserted_bytes() : 0));
}
