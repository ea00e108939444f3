//! Empty: the library runs git, in `Checker::tracked`.
