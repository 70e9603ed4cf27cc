"""What each role is told, and the playbooks that add to it. See docs/instructions.md."""

from research.instructions.folder import Instructions
from research.instructions.playbooks import Listing
from research.instructions.snapshot import InstructionSet, Playbook

__all__ = ["InstructionSet", "Instructions", "Listing", "Playbook"]
