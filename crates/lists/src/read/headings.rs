//! What the heading of a column, or the name of a JSON field, says of its cells.

/// The columns of `extract` and `explain` that the reader has no use for, and those for a part of speech, in which
/// `n` is a noun.
const UNUSED: &str = "score documents npmi loglikelihood tscore logdice fillers referencefreq keyness \
                      mewords metags freqwords freqtags elected competitor competitortags competitorscore \
                      reason acronym pos partofspeech";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Unit,
    Tags,
    Freq,
    Kind,
    Category,
    Forms,
    Spelling,
    Decision,
    /// What the lexicon of `extract` said of the unit. A reviewer's decision overrules it.
    Lexicon,
    /// Decisions under another name, such as `status`.
    Status,
    /// A question to which yes means accept, such as `approved`.
    Approval,
    /// A question to which yes might mean reject, such as `ignore`.
    Objection,
    /// It holds no decisions, and nothing that is read.
    Unused,
    /// Only its cells can tell whether it holds decisions.
    Unknown,
}

impl Field {
    pub fn named(name: &str) -> Self {
        let name = name.trim().to_lowercase();
        match name.as_str() {
            "unit" | "units" | "term" | "terms" => return Self::Unit,
            "tags" => return Self::Tags,
            "freq" | "frequency" | "count" => return Self::Freq,
            "kind" => return Self::Kind,
            "category" => return Self::Category,
            "forms" => return Self::Forms,
            "spelling" => return Self::Spelling,
            "lexicon" => return Self::Lexicon,
            _ if name.starts_with('#') => return Self::Unused,
            _ => {}
        }
        let question = name.trim_end_matches("(y/n)").trim_end_matches("(yes/no)");
        match question.replace([' ', '\u{a0}', '_', '?', ':'], "").as_str() {
            "decision" => Self::Decision,
            "decisions" | "status" | "verdict" | "décision" | "decisión" | "statut" | "entscheidung" => {
                Self::Status
            }
            "accept" | "accepted" | "approve" | "approved" | "keep" | "ok" | "valid" | "include"
            | "accepté" | "approuvé" | "validé" | "garder" | "akzeptiert" | "genehmigt" | "freigegeben"
            | "behalten" => Self::Approval,
            "reject" | "rejected" | "ignore" | "ignored" | "exclude" | "excluded" | "skip" | "delete"
            | "remove" | "drop" | "discard" | "rejeté" | "abgelehnt" => Self::Objection,
            name if UNUSED.split_whitespace().any(|unused| unused == name) => Self::Unused,
            _ => Self::Unknown,
        }
    }

    /// Whether a person's decisions are read from it.
    pub fn decides(self) -> bool {
        matches!(self, Self::Decision | Self::Status | Self::Approval)
    }

    /// Whether `extract` could have written it.
    pub fn is_ours(self) -> bool {
        !self.decides() && !matches!(self, Self::Objection | Self::Unknown)
    }
}
