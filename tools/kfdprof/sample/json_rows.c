// SPDX-License-Identifier: MIT
/* Text is escaped once, by json-c. The rest of a row is numbers and fixed words. */
#include <json.h>

#include "tools/kfdprof/sample/rows.h"

#define put(out, literal) csv_append(out, literal, sizeof(literal) - 1)
#define put_number(out, key, value) (put(out, "\"" key "\":"), csv_number(out, value))
#define put_field(out, sample, field) put_number(out, #field, (sample)->field)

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

static void put_place(struct csv *out, const struct row *row)
{
	if (!row->kernel->json)
		row->kernel->json = format_kernel(row->kernel);
	append_text(out, row->kernel->json);
	put_field(out, row->sample, code_id);
	put_field(out, row->sample, offset);
	if (row->site && !row->site->json)
		row->site->json = format_site(row->site);
	if (row->site)
		append_text(out, row->site->json);
	else
		put(out, "\"function\":null,\"instruction\":null,\"file\":null,\"line\":null,");
}

/* Replaces the comma after the last member. */
static void close_with(struct csv *out, const char *closing)
{
	if (!out->failed && out->buffer[out->used - 1] == ',')
		out->used--;
	append_text(out, closing);
}

static void put_word(struct csv *out, const char *word)
{
	put(out, "\"");
	append_text(out, word);
	put(out, "\",");
}

static void put_pipes(struct csv *out, uint16_t pipes)
{
	put(out, "[");
	for_each_set_bit(pipe, pipes & low_bits(KFDPROF_PIPES))
		put_word(out, kfdprof_pipe_name(pipe));
	close_with(out, "],");
}

/* The mask is a string, because many readers round numbers above 2^53. */
static void put_mask(struct csv *out, uint64_t mask)
{
	char word[] = "0x0000000000000000";

	for (char *digit = word + strlen(word); mask; mask >>= 4)
		*--digit = "0123456789abcdef"[mask & 15];
	put_word(out, word);
}

static void put_wave(struct csv *out, const struct kfdprof_sample *sample)
{
	put(out, "\"exec_mask\":");
	put_mask(out, sample->exec_mask);
	put(out, "\"workgroup\":[");
	for (size_t i = 0; i < ARRAY_SIZE(sample->workgroup); i++)
		csv_number(out, sample->workgroup[i]);
	close_with(out, "],");
	put_field(out, sample, wave_in_group);
	put_field(out, sample, chiplet);
	put_field(out, sample, shader_engine);
	put_field(out, sample, shader_array);
	put_field(out, sample, cu);
	put_field(out, sample, simd);
	put_field(out, sample, wave_slot);
	put_field(out, sample, workgroup_slot);
	put_field(out, sample, vmid);
	put_field(out, sample, micro_engine);
	put_field(out, sample, pipe);
	put_field(out, sample, queue);
}

static void put_snapshot(struct csv *out, const struct kfdprof_sample *sample)
{
	put_field(out, sample, issued);
	put_field(out, sample, dual_issue);
	put(out, "\"issue_type\":");
	put_word(out, kfdprof_issue_type_name(sample->issue_type));
	put(out, "\"stall_reason\":");
	put_word(out, kfdprof_stall_reason_name(sample->stall_reason));
	put(out, "\"pipes_issued\":");
	put_pipes(out, sample->pipes_issued);
	put(out, "\"pipes_stalled\":");
	put_pipes(out, sample->pipes_stalled);
	put_field(out, sample, wave_count);
	put_field(out, sample, sampled_slot);
	put_field(out, sample, sampling_lock_error);
	put_field(out, sample, load_cnt);
	put_field(out, sample, store_cnt);
	put_field(out, sample, bvh_cnt);
	put_field(out, sample, sample_cnt);
	put_field(out, sample, ds_cnt);
	put_field(out, sample, km_cnt);
	put_field(out, sample, async_cnt);
	put_field(out, sample, tensor_cnt);
	put_field(out, sample, xnack_cnt);
}

void write_json_row(struct csv *out, const struct row *row, bool stochastic)
{
	put(out, "{");
	put_field(out, row->sample, timestamp);
	put_number(out, "node", row->node);
	put_field(out, row->sample, dispatch_id);
	put_place(out, row);
	put_wave(out, row->sample);
	if (stochastic)
		put_snapshot(out, row->sample);
	close_with(out, "}\n");
}
