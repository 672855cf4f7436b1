// SPDX-License-Identifier: MIT
/* The links between nodes. Weights and flags are those of real MI300 machines. */
#include "fakekfd/tree/writer.h"

#define PCIE 2
#define SOCKET 5
#define XGMI 11

struct link {
	bool direct; /* in io_links; else in p2p_links */
	uint32_t type, weight, min_bandwidth, max_bandwidth;
};

static const struct link between_cpus = { true, SOCKET, 21, 0, 0 };
static const struct link to_near_cpu = { true, PCIE, 20, 312, 64000 };
static const struct link to_far_cpu = { false, PCIE, 41, 0, 0 };
static const struct link within_card = { true, XGMI, 13, 819200, 819200 };
static const struct link within_hive = { true, XGMI, 15, 64000, 64000 };
static const struct link through_one_cpu = { false, PCIE, 40, 0, 0 };
static const struct link through_two_cpus = { false, PCIE, 61, 0, 0 };

static const struct fk_card *card_of(const struct fk_machine *machine, uint32_t node)
{
	if (node < machine->cpu_count)
		return NULL;
	return &machine->cards[machine->gpus[node - machine->cpu_count].card];
}

static const struct link *link_between(const struct fk_machine *machine, uint32_t from, uint32_t to)
{
	const struct fk_card *low = card_of(machine, MIN(from, to));
	const struct fk_card *high = card_of(machine, MAX(from, to));

	if (!high)
		return &between_cpus;
	if (!low)
		return high->cpu == MIN(from, to) ? &to_near_cpu : &to_far_cpu;
	if (low == high)
		return &within_card;
	if (low->hive_id && low->hive_id == high->hive_id)
		return &within_hive;
	return low->cpu == high->cpu ? &through_one_cpu : &through_two_cpus;
}

static void write_link(struct fk_writer *writer, const struct link *link, uint32_t from,
		       uint32_t to)
{
	/* Bit 0: enabled. Bit 1: not coherent, which is how a CPU sees a GPU's memory. */
	uint32_t flags = from >= writer->machine->cpu_count ? 1 : link->type == PCIE ? 3 : 0;
	const struct fk_property rows[] = {
		{ "type", link->type },
		{ "version_major", 0 },
		{ "version_minor", 0 },
		{ "node_from", from },
		{ "node_to", to },
		{ "weight", link->weight },
		{ "min_latency", 0 },
		{ "max_latency", 0 },
		{ "min_bandwidth", link->min_bandwidth },
		{ "max_bandwidth", link->max_bandwidth },
		{ "recommended_transfer_size", 0 },
		{ "flags", flags },
	};

	fk_put_properties(writer, rows, ARRAY_SIZE(rows), "");
}

uint32_t fk_write_links(struct fk_writer *writer, uint32_t node, bool direct)
{
	const struct fk_machine *machine = writer->machine;
	const char *folder = direct ? "io_links" : "p2p_links";
	uint32_t written = 0;

	fk_enter_node(writer, node, "%s", folder);
	for (uint32_t to = 0; to < machine->cpu_count + machine->gpu_count; to++) {
		const struct link *link = link_between(machine, node, to);

		if (to == node || link->direct != direct)
			continue;
		fk_enter_node(writer, node, "%s/%u", folder, written++);
		write_link(writer, link, node, to);
	}
	return written;
}
