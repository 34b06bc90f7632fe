//! The tables and the generated header, held against real compilers.

mod builtins;
mod compiler;
mod facts;
mod header;
mod occupancy;

/// The tests that every clang with current tables must pass.
macro_rules! table_tests {
    ($version:literal, $needs:literal) => {
        #[test]
        #[ignore = $needs]
        fn rows_agree_with_clang() {
            let clang = crate::compiler::Clang::new($version);
            clang.assert_agrees(clang.share(), crate::facts::check);
        }

        #[test]
        #[ignore = $needs]
        fn listed_builtins_compile_and_no_others() {
            let clang = crate::compiler::Clang::new($version);
            clang.assert_agrees(clang.share(), crate::builtins::check);
        }
    };
}

/// The tests for every clang that users may have.
macro_rules! header_tests {
    ($version:literal, $needs:literal) => {
        #[test]
        #[ignore = $needs]
        fn the_table_says_which_targets_it_knows() {
            crate::facts::check_known(&crate::compiler::Clang::new($version));
        }

        #[test]
        #[ignore = $needs]
        fn device_macros_are_right() {
            crate::header::check_device_macros(&crate::compiler::Clang::new($version));
        }

        #[test]
        #[ignore = $needs]
        fn device_macros_fail_in_host_code() {
            crate::header::check_host_misuse(&crate::compiler::Clang::new($version));
        }
    };
}

mod needs_clang {
    use crate::compiler::Clang;

    table_tests!(22, "needs clang 22");
    header_tests!(22, "needs clang 22");

    #[test]
    #[ignore = "needs clang 22"]
    fn occupancy_is_clangs() {
        let clang = Clang::new(22);
        clang.assert_agrees(clang.targets(), crate::occupancy::check);
    }

    #[test]
    #[ignore = "needs clang 22"]
    fn host_functions_answer_as_the_library_does() {
        crate::header::check_host_functions(&Clang::new(22));
    }

    #[test]
    #[ignore = "needs clang 22"]
    fn conflicts_are_what_clang_refuses() {
        crate::facts::check_conflicts(&Clang::new(22));
    }
}

mod needs_newest_clang {
    table_tests!(23, "needs clang 23");
    header_tests!(23, "needs clang 23");

    #[test]
    #[ignore = "needs clang 23"]
    fn occupancy_is_clangs() {
        let clang = crate::compiler::Clang::new(23);
        clang.assert_agrees(clang.targets(), crate::occupancy::check);
    }
}

mod needs_older_clangs {
    use crate::compiler::Clang;

    mod clang_16 {
        header_tests!(16, "needs clang 16");
    }

    mod clang_19 {
        header_tests!(19, "needs clang 19");
    }

    #[test]
    #[ignore = "needs clang 16 and 19"]
    fn host_functions_answer_as_the_library_does() {
        crate::header::check_host_functions(&Clang::new(16));
        crate::header::check_host_functions(&Clang::new(19));
    }

    #[test]
    #[ignore = "needs clang 19"]
    fn removed_targets_agree_with_the_last_clang_that_has_them() {
        let clang = Clang::new(19);
        let removed = clang
            .targets()
            .into_iter()
            .filter(|it| it.last_llvm().is_some());
        let faults: Vec<_> = removed
            .map(|facts| crate::facts::check(&clang, facts))
            .collect();
        assert_eq!(faults, [[""; 0], []]);
    }
}
