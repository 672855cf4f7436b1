// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/decoder.h"

#include <fcntl.h>
#include <inttypes.h>

#include "common/api.h"

#define HEADER_SIZE 8

int kfdprof_decoder_create(const struct kfdprof_decoder_opts *opts, struct kfdprof_decoder **out,
			   struct kfdprof_error *error)
{
	struct kfdprof_decoder_opts ours;
	struct kfdprof_decoder *decoder;
	int err = read_opts(&ours, opts, error);

	if (err)
		return err;
	decoder = malloc(sizeof(*decoder));
	if (!decoder)
		return no_memory(error);
	memset(decoder, 0, offsetof(struct kfdprof_decoder, gfx9));
	decoder->waves = calloc(KP_WAVES, sizeof(*decoder->waves));
	if (!decoder->waves) {
		free(decoder);
		return no_memory(error);
	}
	decoder->opts = ours;
	decoder->program.opts = &decoder->opts;
	decoder->program.markers = &decoder->markers;
	decoder->finished = true;
	*out = decoder;
	return 0;
}

void kfdprof_decoder_destroy(struct kfdprof_decoder *decoder)
{
	if (!decoder)
		return;
	for (size_t i = 0; i < KP_WAVES; i++)
		kp_wave_free(&decoder->waves[i]);
	free(decoder->waves);
	kp_program_free(&decoder->program);
	free(decoder->markers.mappings);
	free(decoder->occupancy.events);
	free(decoder);
}

int kfdprof_decoder_add_code(struct kfdprof_decoder *decoder, const struct kfdprof_code *code,
			     uint64_t code_id, uint64_t load_address, struct kfdprof_error *error)
{
	struct kp_source source = { .code = code, .id = code_id, .load_address = load_address };
	int err = kp_program_add(&decoder->program, source);

	if (err == -EEXIST)
		return failure(error, err, "code object %" PRIu64 " was given twice", code_id);
	return err ? no_memory(error) : 0;
}

void kp_decoder_note(struct kfdprof_decoder *decoder, enum kfdprof_att_problem problem,
		     int64_t time)
{
	struct kfdprof_att_incident *incident = &decoder->summary.problems[problem];

	if (!incident->count++) {
		incident->offset = kp_decoder_offset(decoder);
		incident->time = time;
	}
}

void kp_decoder_halt(struct kfdprof_decoder *decoder, enum kfdprof_att_problem problem)
{
	kp_decoder_note(decoder, problem, decoder->time);
	decoder->halted = true;
}

void kp_decoder_lose_tokens(struct kfdprof_decoder *decoder, int64_t time)
{
	kp_decoder_note(decoder, KFDPROF_ATT_LOST, time);
	for (size_t i = 0; i < KP_WAVES; i++)
		if (!decoder->waves[i].is.ended)
			decoder->waves[i].is.public.problems |= BIT(KFDPROF_ATT_LOST);
}

static void start_trace(struct kfdprof_decoder *decoder)
{
	if (!decoder->finished)
		return;
	decoder->model = NULL;
	decoder->position = decoder->filled = decoder->window_offset = decoder->time = 0;
	decoder->halted = decoder->finished = decoder->silent_barriers = false;
	decoder->err = decoder->refusal.code = 0;
	decoder->trace_number++;
	decoder->summary = (struct kfdprof_att_summary){ .se = -1 };
	decoder->occupancy.running = (struct kp_entries){ .pcs = decoder->running };
	decoder->occupancy.saved = (struct kp_entries){ .pcs = decoder->saved };
	decoder->program.out_of_memory = false;
	kp_program_forget_guesses(&decoder->program);
	kp_markers_reset(&decoder->markers);
}

static int choose_model(struct kfdprof_decoder *decoder)
{
	struct kfdprof_error *refusal = &decoder->refusal;
	uint64_t header;

	if (decoder->filled < HEADER_SIZE)
		return failure(refusal, -EINVAL, "not a thread trace: it ends after %zu bytes",
			       decoder->filled);
	header = kp_load64(decoder->window);
	decoder->position = 2 * HEADER_SIZE;
	if (kp_gfx9_begin(decoder, header) || kp_rdna_begin(decoder, header))
		return 0;
	if (bit_field(header, 6, 0) == KP_RDNA_HEADER && bit_field(header, 12, 7))
		return failure(refusal, -EOPNOTSUPP,
			       "a thread trace of format %" PRIu64
			       ", which is newer than gfx1250's",
			       bit_field(header, 12, 7));
	return failure(refusal, -EINVAL, "not a thread trace: it begins with 0x%016" PRIx64,
		       header);
}

static void decode_until(struct kfdprof_decoder *decoder, size_t byte)
{
	if (!decoder->model && !decoder->err)
		kp_decoder_fail(decoder, choose_model(decoder));
	if (decoder->model && !decoder->err && !decoder->halted)
		decoder->model->decode(decoder, 2 * byte);
	if (decoder->program.out_of_memory)
		kp_decoder_fail(decoder, -ENOMEM);
}

/* Takes @size new bytes at the end of the window, and decodes if that fills it. */
static void take(struct kfdprof_decoder *decoder, size_t size)
{
	size_t used;

	decoder->summary.size += size;
	if (decoder->halted)
		return;
	decoder->filled += size;
	if (decoder->filled < KP_WINDOW)
		return;
	decode_until(decoder, KP_WINDOW - KP_LOOKAHEAD);
	used = decoder->position / 2;
	decoder->position %= 2;
	decoder->window_offset += used;
	decoder->filled = decoder->halted ? 0 : decoder->filled - used;
	memmove(decoder->window, decoder->window + used, decoder->filled);
}

static int report(const struct kfdprof_decoder *decoder, struct kfdprof_error *error)
{
	if (!decoder->err)
		return 0;
	if (decoder->refusal.code)
		return failure(error, decoder->err, "%s", decoder->refusal.message);
	errno = -decoder->err;
	return failure(error, decoder->err, "decoding stopped at byte %" PRIu64 ": %m",
		       kp_decoder_offset(decoder));
}

int kfdprof_decoder_feed(struct kfdprof_decoder *decoder, const void *data, size_t size,
			 struct kfdprof_error *error)
{
	start_trace(decoder);
	for (size_t done = 0, part; done < size && !decoder->err; done += part) {
		part = MIN(size - done, KP_WINDOW - decoder->filled);
		memcpy(decoder->window + decoder->filled, (const uint8_t *)data + done, part);
		take(decoder, part);
	}
	return report(decoder, error);
}

int kfdprof_decoder_finish(struct kfdprof_decoder *decoder, struct kfdprof_error *error)
{
	start_trace(decoder);
	memset(decoder->window + decoder->filled, 0, sizeof(decoder->window) - KP_WINDOW);
	if (decoder->summary.size)
		decode_until(decoder, decoder->filled);
	if (decoder->model)
		decoder->model->finish(decoder);
	kp_occupancy_flush(decoder);
	for (size_t i = 0; i < KP_WAVES && decoder->summary.waves; i++)
		if (decoder->waves[i].is.mode != KP_WAVE_FREE)
			kp_wave_close(decoder, &decoder->waves[i]);
	if (decoder->program.out_of_memory)
		kp_decoder_fail(decoder, -ENOMEM);
	decoder->summary.decoded = kp_decoder_offset(decoder);
	decoder->summary.duration = decoder->time;
	decoder->finished = true;
	return report(decoder, error);
}

int kfdprof_decoder_read(struct kfdprof_decoder *decoder, const char *path,
			 struct kfdprof_error *error)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return failure(error, -errno, "%m");
	start_trace(decoder);
	while (!decoder->err) {
		ssize_t got = TEMP_FAILURE_RETRY(
			read(fd, decoder->window + decoder->filled, KP_WINDOW - decoder->filled));

		if (got < 0)
			decoder->err = failure(&decoder->refusal, -errno, "%m");
		if (got <= 0)
			break;
		take(decoder, got);
	}
	return kfdprof_decoder_finish(decoder, error);
}

const struct kfdprof_att_summary *kfdprof_decoder_summary(const struct kfdprof_decoder *decoder)
{
	return &decoder->summary;
}

const struct kfdprof_att_site *kfdprof_decoder_next_site(const struct kfdprof_decoder *decoder,
							 const struct kfdprof_att_site *site)
{
	const struct kp_site *next =
		kp_program_next_site(&decoder->program, (const struct kp_site *)site);

	return next ? &next->site : NULL;
}
