// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/traits.h"

#include "common/util.h"

#define GFX9_TRAITS .cus_per_unit = 1, .fold_stride = 1
#define RDNA_TRAITS .cus_per_unit = 2, .single_die = true, .gates_clocks = true

static const struct kp_traits traits[KP_GENERATION_COUNT] = {
	[KP_GFX_UNKNOWN] = { .cus_per_unit = 1 },
	[KP_GFX9] = { GFX9_TRAITS, .single_die = true },
	[KP_GFX90A] = {
		GFX9_TRAITS,
		.single_die = true,
		.host_trap_since = KP_PCS_VERSION(0, 1),
	},
	[KP_GFX942] = {
		GFX9_TRAITS,
		.counter_min_mec = 186,
		.host_trap_since = KP_PCS_VERSION(0, 3),
		.stochastic_since = KP_PCS_VERSION(1, 3),
	},
	[KP_GFX950] = {
		GFX9_TRAITS,
		.dispatch_log = true,
		.host_trap_since = KP_PCS_VERSION(1, 2),
		.stochastic_since = KP_PCS_VERSION(1, 4),
	},
	[KP_GFX10] = { RDNA_TRAITS, .fold_stride = 1 },
	[KP_GFX11] = { RDNA_TRAITS, .fold_stride = 2 },
	[KP_GFX12] = {
		RDNA_TRAITS,
		.fold_stride = 2,
		.dispatch_log = true,
		.lock_reach = KP_LOCK_REACHES_NEW_QUEUES,
		.host_trap_since = KP_PCS_VERSION(1, 5),
	},
	[KP_GFX1250] = {
		.cus_per_unit = 1,
		.fold_stride = 2,
		.gates_clocks = true,
		.dispatch_log = true,
		.lock_reach = KP_LOCK_REACHES_NO_QUEUE,
		.host_trap_since = KP_PCS_VERSION(1, 5),
		.stochastic_since = KP_PCS_VERSION(1, 7),
	},
};

const struct kp_traits *kp_traits_of(uint32_t target)
{
	return &traits[kp_generation_of(target)];
}

/* What goes by product rather than by generation. */
static const struct kp_sampling_firmware mi300x_firmware = { 0x00360259, 0x1a };

static const struct {
	uint16_t device_id, virtual_function_id;
	const struct kp_sampling_firmware *sampling_firmware;
} products[] = {
	{ 0x74a0, 0x74b4, NULL },	      /* MI300A */
	{ 0x74a1, 0x74b5, &mi300x_firmware }, /* MI300X */
	{ 0x74a9, 0x74bd, &mi300x_firmware }, /* MI300X HF */
	{ 0x74a2, 0x74b6, NULL },	      /* MI308X */
	{ 0x74a8, 0x74bc, NULL },	      /* MI308X HF */
	{ 0x75a0, 0x75b0, NULL },	      /* MI350X */
	{ 0x75a3, 0x75b3, NULL },	      /* MI355X */
};

const struct kp_sampling_firmware *kp_sampling_firmware_of(uint16_t pci_device_id)
{
	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		if (pci_device_id == products[i].device_id ||
		    pci_device_id == products[i].virtual_function_id)
			return products[i].sampling_firmware;
	return NULL;
}

bool kp_is_virtual_function_id(uint16_t pci_device_id)
{
	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		if (pci_device_id == products[i].virtual_function_id)
			return true;
	return false;
}
