// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/decoded.h"

#include "tools/kfdprof/decode/turns.h"

/* Having kept this much more, a trace waits for its turn and hands its finished waves over. */
#define HAND_OVER_BYTES (16 << 20)
/* Waves come in the order that they began, but for gfx9's small corrections of the clock. */
#define MAX_DISORDER 4096

struct job {
	const struct decode_plan *plan;
	struct turns *turns;
	size_t number;
	struct decoded decoded;
	list_of(struct kept_wave) waves; /* those from decoded.first_wave on */
	size_t new_bytes;
};

static struct kept_wave *kept(struct job *job, const struct kfdprof_att_wave *wave)
{
	size_t index = wave->index - job->decoded.first_wave;

	while (job->waves.count <= index)
		*list_add(&job->waves) = (struct kept_wave){};
	return &job->waves.items[index];
}

static int compare_waves(const void *left, const void *right)
{
	const struct kfdprof_att_wave *a = left, *b = right;
	int places = (a->cu - b->cu) ?: (a->simd - b->simd) ?: (a->slot - b->slot);

	return compare_values(a->begin, b->begin) ?: places ?: compare_values(a->index, b->index);
}

static void free_wave(struct kept_wave *wave)
{
	free(wave->insts.items);
	free(wave->waits.items);
	free(wave->released.items);
	free(wave->timeline.items);
}

/* Sorts the first waves, which are finished, and says how many no other can come before. */
static size_t settle_waves(struct job *job, bool at_end)
{
	struct kept_wave *waves = job->waves.items;
	size_t count = 0;
	int64_t latest;

	while (count < job->waves.count && waves[count].finished)
		count++;
	if (!count)
		return 0;
	latest = waves[count - 1].wave.begin;
	qsort(waves, count, sizeof(*waves), compare_waves);
	while (!at_end && count && waves[count - 1].wave.begin > latest - MAX_DISORDER)
		count--;
	return count;
}

static void hand_over_waves(struct job *job, size_t count)
{
	struct decoded *decoded = &job->decoded;

	decoded->se = decoded->file->se;
	if (decoded->se == UNNUMBERED)
		decoded->se = MAX(decoded->summary->se, 0);
	if (job->plan->take_waves)
		job->plan->take_waves(job->plan->context, decoded, job->waves.items, count);
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		free_wave(&job->waves.items[i]);
	job->waves.count -= count;
	memmove(job->waves.items, job->waves.items + count,
		job->waves.count * sizeof(*job->waves.items));
	decoded->first_wave += count;
}

static int keep_insts(void *user, struct kfdprof_att_wave *wave,
		      const struct kfdprof_att_inst *insts, size_t count)
{
	struct job *job = user;
	struct kept_wave *ours = kept(job, wave);

	memcpy(list_grow(&ours->insts, count), insts, count * sizeof(*insts));
	job->new_bytes += count * sizeof(*insts);
	return 0;
}

static int keep_wait(void *user, struct kfdprof_att_wave *wave, const struct kfdprof_att_wait *wait)
{
	struct job *job = user;
	struct kept_wave *ours = kept(job, wave);

	*list_add(&ours->waits) = (struct kept_wait){ *wait->inst, wait->counter,
						      ours->released.count, wait->released_count };
	memcpy(list_grow(&ours->released, wait->released_count), wait->released,
	       wait->released_count * sizeof(*wait->released));
	job->new_bytes += sizeof(struct kept_wait) + wait->released_count * sizeof(*wait->released);
	return 0;
}

static int keep_wave(void *user, struct kfdprof_att_wave *wave)
{
	struct job *job = user;
	struct kept_wave *ours;

	if (wave->problems & BIT(KFDPROF_ATT_NO_CODE) && !wave->entry.code && wave->entry.address)
		job->decoded.missing_code = wave->entry;
	if (!(job->plan->keep & KEEP_WAVES))
		return 0;
	ours = kept(job, wave);
	ours->wave = *wave;
	ours->finished = true;
	if (wave->timeline_count)
		memcpy(list_grow(&ours->timeline, wave->timeline_count), wave->timeline,
		       wave->timeline_count * sizeof(*wave->timeline));
	job->new_bytes += sizeof(*ours);
	if (job->new_bytes >= HAND_OVER_BYTES && job->waves.items->finished) {
		job->new_bytes = 0;
		turns_await(job->turns, job->number);
		hand_over_waves(job, settle_waves(job, false));
	}
	return 0;
}

static int keep_occupancy(void *user, const struct kfdprof_att_occupancy *events, size_t count)
{
	struct job *job = user;

	memcpy(list_grow(&job->decoded.occupancy, count), events, count * sizeof(*events));
	return 0;
}

static const struct kfdprof_code *find_code(void *job, uint64_t id)
{
	return inputs_find_code(((struct job *)job)->decoded.file, id);
}

/* rocprofv3 lists the waves that were already running first, the last found at the top. */
static void put_assumed_starts_first(struct decoded *decoded)
{
	list_of(struct kfdprof_att_occupancy) assumed = {};
	struct kfdprof_att_occupancy *events = decoded->occupancy.items;

	for (size_t i = decoded->occupancy.count; i--;) {
		if (events[i].assumed)
			*list_add(&assumed) = events[i];
		else
			events[i + assumed.count] = events[i];
	}
	if (assumed.count)
		memcpy(events, assumed.items, assumed.count * sizeof(*events));
	free(assumed.items);
}

static void run_job(void *jobs, size_t number, struct turns *turns)
{
	struct job *job = (struct job *)jobs + number;
	struct decoded *decoded = &job->decoded;
	unsigned int keep = job->plan->keep;
	struct kfdprof_decoder_opts opts = {
		.size = sizeof(opts),
		.user = job,
		.insts = keep & KEEP_INSTS ? keep_insts : NULL,
		.wait = keep & KEEP_WAITS ? keep_wait : NULL,
		.wave = keep_wave,
		.occupancy = keep & KEEP_OCCUPANCY ? keep_occupancy : NULL,
		.find_code = decoded->file->folder->code.count ? find_code : NULL,
		.timelines = keep & KEEP_TIMELINES,
	};

	job->turns = turns;
	if (kfdprof_decoder_create(&opts, &decoded->decoder, &decoded->error))
		return;
	decoded->summary = kfdprof_decoder_summary(decoded->decoder);
	if (!inputs_give_code(job->plan->inputs, decoded->file, decoded->decoder, &decoded->error))
		kfdprof_decoder_read(decoded->decoder, decoded->file->path, &decoded->error);
	put_assumed_starts_first(decoded);
}

static void use_job(void *jobs, size_t number)
{
	struct job *job = (struct job *)jobs + number;
	struct decoded *decoded = &job->decoded;

	if (!decoded->error.code && decoded->summary->size)
		hand_over_waves(job, settle_waves(job, true));
	job->plan->take(job->plan->context, decoded);
	list_for_each(wave, &job->waves)
		free_wave(wave);
	free(job->waves.items);
	free(decoded->occupancy.items);
	kfdprof_decoder_destroy(decoded->decoder);
}

void decode_all(const struct decode_plan *plan)
{
	size_t count = plan->inputs->traces.count;
	auto_free struct job *jobs = or_exit(calloc(count + 1, sizeof(*jobs)));

	for (size_t i = 0; i < count; i++)
		jobs[i] = (struct job){ .plan = plan,
					.number = i,
					.decoded.file = &plan->inputs->traces.items[i] };
	turns_run(&(struct turns_plan){ count, plan->threads, jobs, run_job, use_job });
}
