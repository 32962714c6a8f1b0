"""The families that can be fine-tuned. To add one, write its file here, and list it below."""

from whyfor.models.families import bart, decoder_only, t5
from whyfor.models.families.family import EncoderDecoder, Family

_LISTED: tuple[EncoderDecoder, ...] = (t5.T5(), bart.Bart())

ENCODER_DECODERS = {family.name: family for family in _LISTED}
DECODER_ONLY = decoder_only.DecoderOnly()
FAMILIES: dict[str, Family] = {**ENCODER_DECODERS, DECODER_ONLY.name: DECODER_ONLY}
