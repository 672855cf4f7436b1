// SPDX-License-Identifier: MIT
/* HSA_CU_MASK as ROCr reads it: "GPUS:CUS;GPUS:CUS", where CUS is a list or a hex mask. */
#include <ctype.h>

#include <kfdprof/cu_mask.h>

#include "common/api.h"
#include "libkfdprof/kfd/sysfs.h"

/* Sets of GPUs are kept in the same type as sets of CUs. */
#define MAX_ID (KFDPROF_QUEUE_MASK_BITS - 1)

/* False if @id was there already. */
static bool add_id(struct kfdprof_queue_mask *set, uint32_t id)
{
	bool fresh = !(set->words[id / 32] & BIT(id % 32));

	set->words[id / 32] |= BIT(id % 32);
	return fresh;
}

static bool is_empty(const struct kfdprof_queue_mask *set)
{
	static const struct kfdprof_queue_mask none;

	return !memcmp(set, &none, sizeof(none));
}

static bool take_number(const char **cursor, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)**cursor))
		return false;
	*number = strtoull(*cursor, &end, 10);
	*cursor = end;
	return true;
}

/* Each parser returns NULL, or what is wrong. Numbers above @last are dropped, not refused. */
static const char *parse_list(const char *list, uint32_t last, struct kfdprof_queue_mask *set)
{
	while (*list) {
		uint64_t low, high;

		if (!take_number(&list, &low))
			return "a number is missing";
		high = low;
		if (kp_take_char(&list, '-') && !take_number(&list, &high))
			return "a range has no end";
		if (high < low)
			return "a range runs backwards";
		for (uint64_t id = low; id <= MIN(high, MIN(last, MAX_ID)); id++)
			if (!add_id(set, id))
				return "a number is repeated";
		if (*list && !kp_take_char(&list, ','))
			return "a list has a character other than digits, ',' and '-'";
	}
	return is_empty(set) ? "a list names nothing that exists" : NULL;
}

static const char *parse_hex(const char *digits, uint32_t last, struct kfdprof_queue_mask *set)
{
	size_t length = strlen(digits);

	if (strspn(digits, "0123456789abcdefABCDEF") != length)
		return "a mask has a character that is not a hex digit";
	/* ROCr keeps whole words, up to the one that holds @last. */
	for (size_t i = 0; i < length && i / 8 <= MIN(last, MAX_ID) / 32; i++) {
		char digit[] = { digits[length - 1 - i], '\0' };

		set->words[i / 8] |= strtoul(digit, NULL, 16) << i % 8 * 4;
	}
	return is_empty(set) ? "a mask enables no CU" : NULL;
}

struct parser {
	uint32_t gpu_index, gpu_count, max_cu_count;
	struct kfdprof_queue_mask gpus_seen;
	struct kfdprof_queue_mask *result;
};

static const char *parse_set(struct parser *parser, char *text)
{
	struct kfdprof_queue_mask gpus = {}, cus = {};
	char *gpu_list = strsep(&text, ":");
	const char *fault;

	if (!text)
		return "a ':' is missing";
	if (!strncasecmp(text, "0x", 2))
		fault = parse_hex(text + 2, parser->max_cu_count, &cus);
	else
		fault = parse_list(text, parser->max_cu_count, &cus);
	fault = fault ?: parse_list(gpu_list, parser->gpu_count, &gpus);
	if (fault)
		return fault;
	for (size_t i = 0; i < ARRAY_SIZE(gpus.words); i++) {
		if (gpus.words[i] & parser->gpus_seen.words[i])
			return "a GPU is in an earlier set too";
		parser->gpus_seen.words[i] |= gpus.words[i];
	}
	if (parser->gpu_index <= MAX_ID && !add_id(&gpus, parser->gpu_index))
		*parser->result = cus;
	return NULL;
}

int kfdprof_hsa_cu_mask_parse(const char *text, uint32_t gpu_index, uint32_t gpu_count,
			      uint32_t max_cu_count, struct kfdprof_queue_mask *mask,
			      struct kfdprof_error *error)
{
	struct parser parser = { gpu_index, gpu_count, max_cu_count, .result = mask };
	auto_free char *compact = calloc(1, strlen(text) + 1);
	char *rest = compact;

	memset(mask, 0xff, sizeof(*mask));
	if (!compact)
		return no_memory(error);
	for (size_t length = 0; *text; text++)
		if (!isspace((unsigned char)*text))
			compact[length++] = *text;
	for (unsigned int number = 1; rest && *rest; number++) {
		const char *fault = parse_set(&parser, strsep(&rest, ";"));

		if (fault)
			return failure(error, -EINVAL,
				       "ROCr ignores set %u of HSA_CU_MASK and all after it: %s",
				       number, fault);
	}
	return 0;
}
