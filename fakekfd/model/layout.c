// SPDX-License-Identifier: MIT
/* What the kernel works out when it finds the cards: addresses, partitions, nodes and ids. */
#include "fakekfd/model/model.h"

#define PAGE 4096u
#define HIVE_ID UINT64_C(0xd2ca1b7e5f3c9a41)

uint64_t fk_hash(uint64_t hash, const void *data, size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)data + done, MIN(sizeof(word), size - done));
		hash = (hash + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	return hash;
}

char *fk_pci_name(const struct fk_card *card, char name[FK_PCI_NAME_SIZE])
{
	snprintf(name, FK_PCI_NAME_SIZE, "%04x:%02x:%02x.%x", card->pci_domain,
		 card->pci_location >> 8 & 0xff, card->pci_location >> 3 & 0x1f,
		 card->pci_location & 7);
	return name;
}

void fk_fold_cus(const struct fk_chip *chip, const fk_xcc_cus cus, uint32_t table[4][4])
{
	uint32_t stride = chip->gc >= FK_GC(11, 0, 0) ? 2 : 1;

	memset(table, 0, sizeof(uint32_t[4][4]));
	for (uint32_t se = 0; se < chip->se_per_xcc; se++)
		for (uint32_t sa = 0; sa < chip->sa_per_se; sa++)
			table[se % 4][sa + stride * (se / 4)] = cus[se][sa];
}

/* Registers and LDS that one CU saves, after kfd_queue_ctx_save_restore_size(). */
static uint32_t saved_bytes_per_cu(const struct fk_chip *chip)
{
	uint32_t lds = chip->lds_kb << 10;

	switch (chip->target) {
	case 120500:
	case 120501:
		return 0x80000 + 0x8000 + lds + 0x8000;
	case 90500:
		return 0x80000 + 0x4000 + lds + 0x1000;
	case 90008:
	case 90010:
	case 90402:
		return 0x80000 + 0x15000;
	case 110000:
	case 110001:
	case 110501:
	case 120000:
	case 120001:
		return 0x60000 + 0x15000;
	}
	return 0x40000 + 0x15000;
}

void fk_size_save_area(struct fk_gpu *gpu)
{
	const struct fk_chip *chip = &gpu->chip;
	uint32_t cus = gpu->cu_count / gpu->xcc_count, stack;

	if (chip->target < 100100)
		stack = 8 * MIN(cus * 40, chip->se_per_xcc * gpu->xcc_count * 512);
	else
		stack = 12 * cus * (chip->target < 120500 ? 32 : 64);
	stack = ROUND_UP(stack + 48, PAGE);
	gpu->ctl_stack_size = chip->target / 10000 == 10 ? MIN(stack, 0x7000) : stack;
	gpu->cwsr_size = gpu->ctl_stack_size + ROUND_UP(cus * saved_bytes_per_cu(chip), PAGE);
}

static bool gpu_id_taken(const struct fk_machine *machine, uint32_t id)
{
	for (uint32_t i = 0; i < machine->gpu_count; i++)
		if (machine->gpus[i].gpu_id == id)
			return true;
	return false;
}

uint32_t fk_new_gpu_id(const struct fk_machine *machine, const struct fk_gpu *gpu)
{
	const struct fk_card *card = &machine->cards[gpu->card];
	uint32_t identity[] = { card->pci_domain, card->pci_location, card->chip.device_id,
				gpu->first_xcc, gpu->xcc_count };
	uint16_t id = fk_hash(0, identity, sizeof(identity));

	while (!id || gpu_id_taken(machine, id))
		id++;
	return id;
}

uint32_t fk_partition_count(uint32_t mode, uint32_t xcc_count)
{
	return mode == FK_CPX ? xcc_count : MAX(mode, FK_SPX) - FK_SPX + 1;
}

bool fk_partitions_fit(uint32_t mode, uint32_t xcc_count)
{
	static const uint32_t multiple[] = { 1, 1, [FK_DPX] = 4, [FK_TPX] = 3, [FK_QPX] = 8, 1 };

	return xcc_count % multiple[mode] == 0;
}

static int harvest(struct fk_card *card, uint32_t index, struct kfdprof_error *error)
{
	const struct fk_chip *chip = &card->chip;
	uint32_t per_xcc = chip->se_per_xcc * chip->sa_per_se, all = low_bits(chip->cu_per_sa);
	uint32_t arrays = card->xcc_count * per_xcc, length = card->cu_pattern_length;
	bool paired = chip->gc >= FK_GC(10, 0, 0) && chip->gc < FK_GC(12, 1, 0);

	if (!arrays || !chip->cu_per_sa || !chip->simd_per_cu || !chip->wave_size ||
	    !chip->waves_per_simd || !chip->clock_mhz)
		return failure(error, -EINVAL,
			       "card %u: the chip lacks part of its geometry or its clock", index);
	if (length && arrays % length)
		return failure(
			error, -EINVAL,
			"card %u: active_cus has %u masks, which do not fill %u shader arrays",
			index, length, arrays);
	memset(card->active_cus, 0, sizeof(card->active_cus));
	card->cu_count = 0;
	for (uint32_t i = 0; i < arrays; i++) {
		uint32_t mask = length ? card->cu_pattern[i % length] : all;

		if (mask & ~all)
			return failure(error, -EINVAL, "card %u: mask %#x is wider than %u CUs",
				       index, mask, chip->cu_per_sa);
		if (paired && (mask ^ mask >> 1) & 0x5555)
			return failure(error, -EINVAL, "card %u: mask %#x splits a WGP", index,
				       mask);
		card->active_cus[i / per_xcc][i % per_xcc / chip->sa_per_se][i % chip->sa_per_se] =
			mask;
		card->cu_count += __builtin_popcount(mask);
	}
	if (card->cu_count < card->xcc_count)
		return failure(error, -EINVAL, "card %u: active_cus leaves too few CUs", index);
	return 0;
}

static int place(struct fk_machine *machine, uint32_t index, struct kfdprof_error *error)
{
	struct fk_card *card = &machine->cards[index];
	char name[FK_PCI_NAME_SIZE];

	if (!card->pci_fixed) {
		card->pci_domain = index / 8;
		card->pci_location = (0x05 + 0x20 * (index % 8)) << 8;
	}
	for (uint32_t i = 0; i < index; i++)
		if (machine->cards[i].pci_domain == card->pci_domain &&
		    machine->cards[i].pci_location == card->pci_location)
			return failure(error, -EINVAL, "cards %u and %u are both at %s", i, index,
				       fk_pci_name(card, name));
	card->cpu = index * machine->cpu_count / machine->card_count;
	card->unique_id = fk_hash(card->pci_domain, &card->pci_location, sizeof(uint32_t));
	return 0;
}

static void add_node(struct fk_machine *machine, uint32_t card_index, uint32_t partition)
{
	const struct fk_card *card = &machine->cards[card_index];
	struct fk_gpu *gpu = memset(&machine->gpus[machine->gpu_count], 0, sizeof(*gpu));
	uint32_t sdma = (card->chip.sdma_engines + card->chip.sdma_xgmi_engines) / card->gpu_count;

	gpu->index = machine->gpu_count;
	gpu->node = machine->cpu_count + gpu->index;
	gpu->render_minor = card->render_minor + partition;
	gpu->card = card_index;
	gpu->partition = partition;
	gpu->xcc_count = card->xcc_count / card->gpu_count;
	gpu->first_xcc = partition * gpu->xcc_count;
	gpu->cu_count = card->cu_count / card->gpu_count;
	gpu->sdma_engines = MIN(sdma, card->chip.sdma_engines);
	gpu->sdma_xgmi_engines = sdma - gpu->sdma_engines;
	gpu->vram_size = (uint64_t)(card->chip.vram_mb / card->gpu_count) << 20;
	gpu->chip = card->chip;
	memcpy(gpu->active_cus, card->active_cus[gpu->first_xcc],
	       gpu->xcc_count * sizeof(fk_xcc_cus));
	fk_size_save_area(gpu);
	gpu->gpu_id = fk_new_gpu_id(machine, gpu);
	machine->gpu_count++;
}

static int add_nodes(struct fk_machine *machine, uint32_t index, struct kfdprof_error *error)
{
	struct fk_card *card = &machine->cards[index];

	if (!fk_partitions_fit(card->partition_mode, card->xcc_count))
		return failure(error, -EINVAL, "card %u: %u XCCs cannot be partitioned as %s",
			       index, card->xcc_count, fk_partition_modes[card->partition_mode]);
	card->first_gpu = machine->gpu_count;
	card->gpu_count = fk_partition_count(card->partition_mode, card->xcc_count);
	if (card->gpu_count > FK_MAX_GPUS - machine->gpu_count)
		return failure(error, -E2BIG, "a machine has at most %d GPU nodes", FK_MAX_GPUS);
	for (uint32_t partition = 0; partition < card->gpu_count; partition++)
		add_node(machine, index, partition);
	return 0;
}

/* Cards of one kind with XGMI ports form a hive, if that makes more than one node. */
static void join_hives(struct fk_machine *machine)
{
	for (uint32_t i = 0; i < machine->card_count; i++) {
		struct fk_card *card = &machine->cards[i];
		uint32_t nodes = 0;

		for (uint32_t j = 0; j < machine->gpu_count; j++)
			nodes += machine->gpus[j].chip.device_id == card->chip.device_id;
		card->hive_id = card->chip.xgmi && nodes > 1 ? HIVE_ID + card->chip.device_id : 0;
	}
}

int fk_lay_out(struct fk_machine *machine, struct kfdprof_error *error)
{
	uint32_t minor = FK_FIRST_RENDER_MINOR;

	if (*machine->capture) {
		for (uint32_t i = 0; i < machine->gpu_count; i++)
			machine->gpus[i].chip = machine->cards[machine->gpus[i].card].chip;
		return 0;
	}
	machine->gpu_count = 0;
	for (uint32_t i = 0; i < machine->card_count; i++) {
		struct fk_card *card = &machine->cards[i];
		int err;

		card->render_minor = minor;
		/* A card that can be partitioned reserves a minor for each possible partition. */
		minor += card->partition_mode == FK_UNPARTITIONED ? 1 : FK_MAX_XCCS;
		err = place(machine, i, error) ?: harvest(card, i, error)
							  ?: add_nodes(machine, i, error);
		if (err)
			return err;
	}
	join_hives(machine);
	return 0;
}
