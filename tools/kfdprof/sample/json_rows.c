// SPDX-License-Identifier: MIT
/* Text is escaped once, by json-c. The rest of a row is numbers and fixed words. */
#include <json.h>

#include "tools/kfdprof/sample/rows.h"
#include "tools/shared/decimal.h"

#define FIXED_ROOM 2048 /* more than a row needs besides its kernel and site */
#define NO_SITE "\"function\":null,\"instruction\":null,\"file\":null,\"line\":null,"

/* Each put_*() writes at @at, ends with a comma, and returns the end. */
#define put_key(at, key) stpcpy(at, "\"" key "\":")
#define put_field(at, sample, field) put_number(put_key(at, #field), (sample)->field)

static void add_text(json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

/* Takes @object, and returns its members with a comma after them. */
static char *members_of(json_object *object)
{
	const char *text = json_object_to_json_string_ext(
		object, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
	char *members = or_exit(text ? strdup(text + 1) : NULL);

	members[strlen(members) - 1] = ',';
	json_object_put(object);
	return members;
}

static char *format_kernel(const struct kernel *kernel)
{
	json_object *object = or_exit(json_object_new_object());

	add_text(object, "kernel", *kernel->name ? kernel->name : NULL);
	return members_of(object);
}

static char *format_site(const struct site *site)
{
	auto_free char *function = site->function ? kfdprof_demangle(site->function->name) : NULL;
	json_object *object = or_exit(json_object_new_object());

	add_text(object, "function", function);
	add_text(object, "instruction", site->text);
	add_text(object, "file", site->source.file);
	json_object_object_add(object, "line",
			       site->source.file ? json_object_new_int64(site->source.line) : NULL);
	return members_of(object);
}

static const char *kernel_members(struct kernel *kernel)
{
	if (!kernel->json)
		kernel->json = format_kernel(kernel);
	return kernel->json;
}

static const char *site_members(struct site *site)
{
	if (site && !site->json)
		site->json = format_site(site);
	return site ? site->json : NO_SITE;
}

static inline char *put_number(char *at, uint64_t number)
{
	at = write_decimal(at, number);
	*at = ',';
	return at + 1;
}

static char *put_word(char *at, const char *word)
{
	*at = '"';
	return stpcpy(stpcpy(at + 1, word), "\",");
}

/* Replaces the comma after the last member. */
static char *close_with(char *at, const char *closing)
{
	return stpcpy(at - (at[-1] == ','), closing);
}

static char *put_pipes(char *at, uint16_t pipes)
{
	*at++ = '[';
	for_each_set_bit(pipe, pipes & low_bits(KFDPROF_PIPES))
		at = put_word(at, kfdprof_pipe_name(pipe));
	return close_with(at, "],");
}

/* The mask is a string, because many readers round numbers above 2^53. */
static char *put_mask(char *at, uint64_t mask)
{
	at = stpcpy(at, "\"0x");
	for (int shift = 60; shift >= 0; shift -= 4)
		*at++ = "0123456789abcdef"[mask >> shift & 15];
	return stpcpy(at, "\",");
}

static char *put_wave(char *at, const struct kfdprof_sample *sample)
{
	at = put_mask(put_key(at, "exec_mask"), sample->exec_mask);
	at = stpcpy(put_key(at, "workgroup"), "[");
	for (size_t i = 0; i < ARRAY_SIZE(sample->workgroup); i++)
		at = put_number(at, sample->workgroup[i]);
	at = close_with(at, "],");
	at = put_field(at, sample, wave_in_group);
	at = put_field(at, sample, chiplet);
	at = put_field(at, sample, shader_engine);
	at = put_field(at, sample, shader_array);
	at = put_field(at, sample, cu);
	at = put_field(at, sample, simd);
	at = put_field(at, sample, wave_slot);
	at = put_field(at, sample, workgroup_slot);
	at = put_field(at, sample, vmid);
	at = put_field(at, sample, micro_engine);
	at = put_field(at, sample, pipe);
	return put_field(at, sample, queue);
}

static char *put_snapshot(char *at, const struct kfdprof_sample *sample)
{
	at = put_field(at, sample, issued);
	at = put_field(at, sample, dual_issue);
	at = put_word(put_key(at, "issue_type"), kfdprof_issue_type_name(sample->issue_type));
	at = put_word(put_key(at, "stall_reason"), kfdprof_stall_reason_name(sample->stall_reason));
	at = put_pipes(put_key(at, "pipes_issued"), sample->pipes_issued);
	at = put_pipes(put_key(at, "pipes_stalled"), sample->pipes_stalled);
	at = put_field(at, sample, wave_count);
	at = put_field(at, sample, sampled_slot);
	at = put_field(at, sample, sampling_lock_error);
	at = put_field(at, sample, load_cnt);
	at = put_field(at, sample, store_cnt);
	at = put_field(at, sample, bvh_cnt);
	at = put_field(at, sample, sample_cnt);
	at = put_field(at, sample, ds_cnt);
	at = put_field(at, sample, km_cnt);
	at = put_field(at, sample, async_cnt);
	at = put_field(at, sample, tensor_cnt);
	return put_field(at, sample, xnack_cnt);
}

void write_json_row(struct csv *out, const struct row *row, bool stochastic)
{
	const char *kernel = kernel_members(row->kernel), *site = site_members(row->site);
	char *at = csv_reserve(out, FIXED_ROOM + strlen(kernel) + strlen(site));

	if (!at)
		return;
	*at++ = '{';
	at = put_field(at, row->sample, timestamp);
	at = put_field(at, row, node);
	at = put_field(at, row->sample, dispatch_id);
	at = stpcpy(at, kernel);
	at = put_field(at, row->sample, code_id);
	at = put_field(at, row->sample, offset);
	at = stpcpy(at, site);
	at = put_wave(at, row->sample);
	if (stochastic)
		at = put_snapshot(at, row->sample);
	out->used = close_with(at, "}\n") - out->buffer;
}
