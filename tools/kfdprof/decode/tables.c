// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/tables.h"

#include <ctype.h>

/* Every field is followed by a tab, until the row ends. */
static inline void number_field(struct tsv *tsv, int64_t number)
{
	put_number(&tsv->writer, number, '\t');
}

static void text_field(struct tsv *tsv, const char *text)
{
	for (; *text; text++)
		put_char(&tsv->writer, iscntrl((unsigned char)*text) ? ' ' : *text);
	put_char(&tsv->writer, '\t');
}

static inline void offset_field(struct tsv *tsv, const struct kfdprof_att_pc *pc)
{
	if (pc && (pc->code || pc->code_id))
		put_hex(&tsv->writer, pc->address, '\t');
	else
		text_field(tsv, "-");
}

static inline void end_row(struct tsv *tsv)
{
	if (tsv->capture)
		text_field(tsv, tsv->capture);
	put_instead(&tsv->writer, '\n');
}

static void print_wave(struct tsv *tsv, int64_t se, uint64_t rank, const struct kept_wave *kept)
{
	number_field(tsv, se);
	number_field(tsv, rank);
	number_field(tsv, kept->wave.cu);
	number_field(tsv, kept->wave.simd);
	number_field(tsv, kept->wave.slot);
	number_field(tsv, kept->wave.begin);
	number_field(tsv, kept->wave.end);
	number_field(tsv, kept->wave.insts);
	end_row(tsv);
}

static void print_insts(struct tsv *tsv, int64_t se, uint64_t rank, const struct kept_wave *wave)
{
	list_for_each(inst, &wave->insts) {
		number_field(tsv, se);
		number_field(tsv, rank);
		number_field(tsv, inst->time);
		number_field(tsv, inst->category);
		number_field(tsv, inst->stall);
		number_field(tsv, inst->duration);
		offset_field(tsv, inst->site ? &inst->site->pc : NULL);
		end_row(tsv);
	}
}

static void print_occupancy(struct tsv *tsv, const struct decoded *decoded)
{
	list_for_each(event, &decoded->occupancy) {
		number_field(tsv, decoded->se);
		number_field(tsv, event->time);
		number_field(tsv, event->cu);
		number_field(tsv, event->simd);
		number_field(tsv, event->slot);
		number_field(tsv, event->start);
		offset_field(tsv, &event->entry);
		end_row(tsv);
	}
}

static void print_waits(struct tsv *tsv, int64_t se, uint64_t rank, const struct kept_wave *wave)
{
	list_for_each(wait, &wave->waits) {
		const struct kfdprof_att_pc *pc = &wait->inst.site->pc;
		const struct kfdprof_att_step *steps = &wave->released.items[wait->first_released];
		uint32_t target = kfdprof_code_info(pc->code)->target;

		number_field(tsv, se);
		number_field(tsv, rank);
		number_field(tsv, wait->inst.time);
		number_field(tsv, wait->inst.stall);
		offset_field(tsv, pc);
		text_field(tsv, kfdprof_wait_counter_name(target, wait->counter) ?: "-");
		for (size_t i = 0; i < wait->released_count; i++)
			put_hex(&tsv->writer, steps[i].site->pc.address, ',');
		put_instead(&tsv->writer, '\t');
		end_row(tsv);
	}
}

static void print_cost(struct tsv *tsv, const struct kfdprof_att_pc *pc,
		       const struct kfdprof_att_cost *cost, const char *text, const char *source)
{
	if (pc)
		number_field(tsv, pc->code_id);
	else
		text_field(tsv, "-");
	offset_field(tsv, pc);
	number_field(tsv, cost->hits);
	number_field(tsv, cost->latency);
	number_field(tsv, cost->stall);
	number_field(tsv, cost->idle);
	text_field(tsv, text);
	text_field(tsv, *source ? source : "-");
	end_row(tsv);
}

static void print_stats(struct tsv *tsv, struct listing *listing)
{
	listing_sort(listing);
	list_for_each(line, &listing->lines) {
		if ((*line)->cost.hits) {
			auto_free char *text = line_text(listing, *line);
			auto_free char *source = line_source(*line);

			print_cost(tsv, &(*line)->pc, &(*line)->cost, text, source);
		}
	}
	for (size_t i = 0; i < KFDPROF_ATT_CATEGORIES; i++)
		if (listing->unstitched[i].hits)
			print_cost(tsv, NULL, &listing->unstitched[i], kfdprof_att_category_name(i),
				   "");
}

static const struct tsv_table tables[] = {
	{ "stats", "code\toffset\thits\tlatency\tstall\tidle\tinstruction\tsource\t", 0, true,
	  .print_capture = print_stats },
	{ "waves", "se\twave\tcu\tsimd\tslot\tbegin\tend\tinsts\t", KEEP_WAVES, false,
	  .print_wave = print_wave },
	{ "insts", "se\twave\ttime\tcategory\tstall\tduration\toffset\t", KEEP_WAVES | KEEP_INSTS,
	  true, .print_wave = print_insts },
	{ "occupancy", "se\ttime\tcu\tsimd\tslot\tstart\toffset\t", KEEP_OCCUPANCY, false,
	  .print_trace = print_occupancy },
	{ "waits", "se\twave\ttime\tstall\toffset\tcounter\twaited_for\t", KEEP_WAVES | KEEP_WAITS,
	  true, .print_wave = print_waits },
};

const struct tsv_table *tsv_table_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (!strcasecmp(name, tables[i].name))
			return &tables[i];
	return NULL;
}

void tsv_print_heading(struct tsv *tsv, const struct tsv_table *table)
{
	put_text(&tsv->writer, table->columns);
	if (tsv->capture)
		text_field(tsv, "capture");
	put_instead(&tsv->writer, '\n');
}
