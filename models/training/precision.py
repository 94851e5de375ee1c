"""Training in bfloat16, which is several times faster where the hardware has it and far slower elsewhere."""

import torch

HAS_BFLOAT16 = torch.cuda.is_available() or torch.cpu._is_avx512_bf16_supported()


def reduced(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=HAS_BFLOAT16)
