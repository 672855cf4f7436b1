# SPDX-License-Identifier: MIT
version: 1
description: no AMD driver
interface: none
