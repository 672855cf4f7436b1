// SPDX-License-Identifier: MIT
/* DRM_IOCTL_AMDGPU_INFO, after amdgpu_kms.c. A reply is cut to the caller's size, silently. */
#include <amdgpu_drm.h>

#include <uapi/amdgpu_cu_bitmap.h>

#include "fakekfd/driver/driver.h"

#define DEV_INFO_SIZE 440 /* in Linux 7.3; libdrm's header may know less of it */
#define IDS_VIRTUAL_FUNCTION 0x100
#define GB_ADDR_CONFIG 0x263e
#define COUNTER_KHZ 100000
#define GTT_SIZE (UINT64_C(256) << 30)

static int reply(const struct drm_amdgpu_info *info, const void *data, size_t size)
{
	return fk_copy_to_user(info->return_pointer, data, MIN(size, info->return_size));
}

#define reply_with(info, type, ...) reply(info, &(type){ __VA_ARGS__ }, sizeof(type))

static int acceleration(const struct fk_gpu *gpu unused_arg, const struct drm_amdgpu_info *info)
{
	return reply_with(info, uint32_t, 1);
}

static int timestamp(const struct fk_gpu *gpu unused_arg, const struct drm_amdgpu_info *info)
{
	return reply_with(info, uint64_t, monotonic_ns() / (NS_PER_MS / COUNTER_KHZ));
}

static int firmware(const struct fk_gpu *gpu, const struct drm_amdgpu_info *info)
{
	switch (info->query_fw.fw_type) {
	case AMDGPU_INFO_FW_GFX_MEC:
		return reply_with(info, struct drm_amdgpu_info_firmware, gpu->chip.mec_firmware,
				  50);
	case AMDGPU_INFO_FW_SDMA:
		return reply_with(info, struct drm_amdgpu_info_firmware, gpu->chip.sdma_firmware,
				  0);
	case AMDGPU_INFO_FW_SOS:
		return reply_with(info, struct drm_amdgpu_info_firmware, gpu->chip.sos_firmware, 0);
	}
	return -EINVAL;
}

static int memory(const struct fk_gpu *gpu, const struct drm_amdgpu_info *info)
{
	struct drm_amdgpu_heap_info vram = { gpu->vram_size, gpu->vram_size, 0, gpu->vram_size };
	struct drm_amdgpu_heap_info gtt = { GTT_SIZE, GTT_SIZE, 0, GTT_SIZE };

	return reply_with(info, struct drm_amdgpu_memory_info, vram, vram, gtt);
}

static int memory_sizes(const struct fk_gpu *gpu, const struct drm_amdgpu_info *info)
{
	return reply_with(info, struct drm_amdgpu_info_vram_gtt, gpu->vram_size, gpu->vram_size,
			  GTT_SIZE);
}

/* Only listed registers can be read. This is the one that libdrm asks for. */
static int read_register(const struct fk_gpu *gpu unused_arg, const struct drm_amdgpu_info *info)
{
	if (info->read_mmr_reg.dword_offset != GB_ADDR_CONFIG || info->read_mmr_reg.count != 1)
		return -EFAULT;
	return reply_with(info, uint32_t, 0);
}

/* About the whole card, and its bitmap about XCC 0, whichever partition is asked. */
static int device(const struct fk_gpu *gpu, const struct drm_amdgpu_info *info)
{
	const struct fk_card *card = fk_card_of(gpu);
	const struct fk_chip *chip = &card->chip;
	struct drm_amdgpu_info_device known = {
		.device_id = fk_device_id(card),
		.chip_rev = bit_field(chip->capability, 25, 22),
		.external_rev = chip->external_revision,
		.pci_rev = chip->pci_revision,
		.family = chip->family,
		.num_shader_engines = chip->se_per_xcc,
		.num_shader_arrays_per_engine = chip->sa_per_se,
		.gpu_counter_freq = COUNTER_KHZ,
		.max_engine_clock = chip->clock_mhz * UINT64_C(1000),
		.max_memory_clock = chip->memory_mhz * UINT64_C(1000),
		.cu_active_number = card->cu_count,
		.ids_flags = (chip->integrated ? AMDGPU_IDS_FLAGS_FUSION : 0) |
			     (card->virtual_function ? IDS_VIRTUAL_FUNCTION : 0),
		.virtual_address_offset = 2 << 20,
		.virtual_address_max = BIT(47),
		.virtual_address_alignment = 4096,
		.pte_fragment_size = 2 << 20,
		.gart_page_size = 4096,
		.vram_type = chip->xgmi ? AMDGPU_VRAM_TYPE_HBM : AMDGPU_VRAM_TYPE_GDDR6,
		.vram_bit_width = chip->memory_width,
		.wave_front_size = chip->wave_size,
		.num_cu_per_sh = chip->cu_per_sa,
	};
	char whole[DEV_INFO_SIZE] = { 0 };

	fk_fold_cus(chip, card->active_cus[0], known.cu_bitmap);
	return reply(info, memcpy(whole, &known, MIN(sizeof(known), sizeof(whole))), sizeof(whole));
}

static int cu_bitmap(const struct fk_gpu *gpu, const struct drm_amdgpu_info *info)
{
	const struct fk_chip *chip = &gpu->chip;
	struct {
		struct amdgpu_cu_bitmap_header header;
		uint32_t words[FK_MAX_XCCS * FK_MAX_SES * FK_MAX_SAS];
	} answer = { .header = { gpu->xcc_count, chip->se_per_xcc, chip->sa_per_se,
				 low_bits(gpu->xcc_count) << gpu->first_xcc } };
	size_t count = 0;

	if (chip->se_per_xcc > 4 && chip->sa_per_se > 1 && chip->gc < FK_GC(11, 0, 0))
		return -EOPNOTSUPP;
	for (uint32_t xcc = 0; xcc < gpu->xcc_count; xcc++)
		for (uint32_t se = 0; se < chip->se_per_xcc; se++)
			for (uint32_t sa = 0; sa < chip->sa_per_se; sa++)
				answer.words[count++] = gpu->active_cus[xcc][se][sa];
	return reply(info, &answer, sizeof(answer.header) + count * sizeof(uint32_t));
}

/* Three patches claim this number. */
static int query_0x25(const struct fk_gpu *gpu, const struct drm_amdgpu_info *info)
{
	uint32_t save_area[] = { gpu->ctl_stack_size, gpu->cu_count / gpu->xcc_count * 32 * 32,
				 gpu->cwsr_size * gpu->xcc_count };

	switch (fk_query_answer()) {
	case FK_QUERY_CU_BITMAP:
		return cu_bitmap(gpu, info);
	case FK_QUERY_CWSR:
		return reply(info, save_area, sizeof(save_area));
	case FK_QUERY_GL2:
		return reply_with(info, uint32_t, 0);
	default:
		return -EINVAL;
	}
}

#define QUERIES(X)                                                  \
	X(AMDGPU_INFO_ACCEL_WORKING, "accel_working", acceleration) \
	X(AMDGPU_INFO_TIMESTAMP, "timestamp", timestamp)            \
	X(AMDGPU_INFO_FW_VERSION, "fw_version", firmware)           \
	X(AMDGPU_INFO_VRAM_GTT, "vram_gtt", memory_sizes)           \
	X(AMDGPU_INFO_READ_MMR_REG, "read_register", read_register) \
	X(AMDGPU_INFO_DEV_INFO, "dev_info", device)                 \
	X(AMDGPU_INFO_MEMORY, "memory", memory)                     \
	X(AMDGPU_QUERY_CU_BITMAP, "cu_bitmap", query_0x25)
#define AS_NAME(number, name, answer) "drm_info." name,
#define AS_ROW(number, name, answer) { number, answer },

static const char *const operations[] = { QUERIES(AS_NAME) NULL };
static const struct {
	uint32_t number;
	int (*answer)(const struct fk_gpu *gpu, const struct drm_amdgpu_info *info);
} queries[] = { QUERIES(AS_ROW) };

static int find_query(const struct drm_amdgpu_info *info)
{
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++)
		if (queries[i].number == info->query)
			return i;
	return -1;
}

static void decode(struct fk_call *call)
{
	const struct drm_amdgpu_info *info = call->args;

	if (find_query(info) >= 0)
		call->name = operations[find_query(info)];
	fk_describe(call, "minor=%u query=%#x size=%u", fk_render_gpu(call->fd, NULL)->render_minor,
		    info->query, info->return_size);
}

static int handle(struct fk_call *call)
{
	const struct drm_amdgpu_info *info = call->args;
	int index = find_query(info);

	if (!info->return_pointer || !info->return_size || index < 0)
		return -EINVAL;
	return queries[index].answer(fk_render_gpu(call->fd, NULL), info);
}

const struct fk_ioctl fk_drm_info_ioctl = {
	.name = "drm_info",
	.request = DRM_IOCTL_AMDGPU_INFO,
	.handle = handle,
	.operations = operations,
	.decode = decode,
};
