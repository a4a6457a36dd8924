//! Archives of SYCLBIN files.

use super::cost::in_linear_memory;
use super::{Choices, Target};
use oneapi_rs_toolchain::syclbin::{Architecture, Syclbin};

/// The archive of kernels for NVIDIA GPUs.
pub const ARCHIVE: Target = Target { generate: |choices| archive(&generate(choices)), accepts };

/// The architecture, the release and the bytes.
type Member = (String, &'static str, Vec<u8>);

fn generate(choices: &mut Choices<'_>) -> Vec<Member> {
    choices.list(1..4, |choices| {
        let name = format!("sm_{}{}", choices.within(50..130), choices.pick(&["", "a", "f"]));
        (name, choices.pick(&["2025.3.2", "libsycl.so.9"]), choices.bytes(0..60))
    })
}

fn archive(members: &[Member]) -> Vec<u8> {
    let mut archive = Vec::new();
    for (name, release, bytes) in members {
        Syclbin { architecture: Architecture::parse(name).unwrap(), release, bytes }
            .append_to(&mut archive);
    }
    archive
}

fn accepts(input: &[u8]) -> bool {
    let mut members = Syclbin::all_in(input);
    let mut rewritten = Vec::new();
    in_linear_memory(input, || {
        members.by_ref().for_each(|member| member.append_to(&mut rewritten))
    });
    assert!(input.starts_with(&rewritten));
    assert_eq!(members.next(), None, "a member follows a damaged one");
    !rewritten.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::for_each_case;

    #[test]
    fn an_archive_cut_anywhere_gives_its_whole_members() {
        for_each_case(|choices| {
            let members = generate(choices);
            let whole = archive(&members);
            for len in [whole.len(), choices.within(0..whole.len())] {
                let found: Vec<_> = Syclbin::all_in(&whole[..len])
                    .map(|found| {
                        (found.architecture.to_string(), found.release, found.bytes.to_vec())
                    })
                    .collect();
                let count = (1..=members.len())
                    .filter(|count| archive(&members[..*count]).len() <= len)
                    .count();
                assert_eq!(found, members[..count]);
            }
        });
    }

    #[test]
    fn nothing_is_read_from_a_damaged_line_on() {
        for line in ["sm_90 +0 r", "sm_90 00 r", "sm_9x 0 r", "sm_90 18446744073709551615 r"] {
            assert!(!accepts(format!("{line}\nsm_80 0 r\n").as_bytes()), "{line}");
        }
    }

    #[test]
    fn the_limit_of_a_line_is_4096_bytes() {
        let accepted = |len| accepts(format!("{:r<len$}\n", "sm_90 0 ").as_bytes());
        assert_eq!([4096, 4097].map(accepted), [true, false]);
    }
}
