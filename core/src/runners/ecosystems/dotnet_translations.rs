//! What MSBuild and VSTest print in other languages than English. The .NET SDK speaks the language of the system.
//!
//! The texts are those of SDK 8. The terminal logger and Microsoft.Testing.Platform are read in English only.

use crate::runners::ecosystem::RunnerEcosystem;
use crate::runners::output::{CountRole, OutputRules, Sign};

/// Makes the rows of each language. Every field is required, so that no language has its passes without its failures.
macro_rules! translated_rules {
    ($({
        built: [$($built:literal),+],
        not_built: [$($not_built:literal),+],
        run_passed: $run_passed:literal,
        run_failed: $run_failed:literal,
        run_stopped: [$($run_stopped:literal),+ $(,)?],
        passed: $passed:literal, failed: $failed:literal, skipped: $skipped:literal,
        counts: $counts:literal,
    })+) => {
        OutputRules {
            signs: &[$(
                $(Sign::Built.line($built),)+
                $(Sign::CompileError.line($not_built),)+
                Sign::Passed.line($run_passed),
                Sign::Failed.line($run_failed),
                $(Sign::Interrupted.line($run_stopped),)+
                Sign::OneFailed.line(concat!($failed, " {name} [{n} *s]")),
                Sign::OneFailed.line(concat!($failed, " {name} [< 1 ms]")),
            )+],
            counts: &[$(
                CountRole::Part.line(concat!($passed, "!*", $counts, "*")).by("dotnet"),
                CountRole::Part.line(concat!($failed, "!*", $counts, "*")).by("dotnet"),
                CountRole::Part.line(concat!($skipped, "!*", $counts, "*")).by("dotnet"),
            )+],
            ..OutputRules::NONE
        }
    };
}

pub static TOOLS: RunnerEcosystem = RunnerEcosystem {
    output: OUTPUT,
    ..RunnerEcosystem::EMPTY
};

const OUTPUT: OutputRules = translated_rules! {
    // Portuguese.
    {
        built: ["Compilação com êxito.", "0 Erro(s)"],
        not_built: ["FALHA da compilação.", "{1+} Erro(s)"],
        run_passed: "Execução de Teste Bem-sucedida.",
        run_failed: "Falha na Execução de Teste.",
        run_stopped: [
            "Execução de Teste Anulada.",
            "Execução de Teste Cancelada.",
            "Execução de Teste Abortada com Erro*",
        ],
        passed: "Aprovado", failed: "Com falha", skipped: "Ignorado",
        counts: "Com falha: {failed}, Aprovado: {passed}, Ignorado: {skipped}",
    }
    // Spanish.
    {
        built: ["Compilación correcta.", "0 Errores"],
        not_built: ["ERROR al compilar.", "{1+} Errores"],
        run_passed: "La serie de pruebas se ejecutó correctamente.",
        run_failed: "No se pudo ejecutar la serie de pruebas.",
        run_stopped: [
            "Serie de pruebas anulada.",
            "Serie de pruebas cancelada.",
            "La serie de pruebas se ha anulado con el error*",
        ],
        passed: "Correctas", failed: "Con error", skipped: "Omitidas",
        counts: "Con error: {failed}, Superado: {passed}, Omitido: {skipped}",
    }
    // French.
    {
        built: ["La génération a réussi.", "0 Erreur(s)"],
        not_built: ["ÉCHEC de la build.", "{1+} Erreur(s)"],
        run_passed: "Série de tests réussie.",
        run_failed: "Échec de la série de tests.",
        run_stopped: [
            "Série de tests abandonnée.",
            "Série de tests annulée.",
            "Désolé... Nous n’avons pas pu procéder à la série de tests, car nous avons rencontré l’erreur suivante\u{a0}:*",
        ],
        passed: "Réussi", failed: "Échoué", skipped: "Ignoré",
        counts: "échec\u{a0}: {failed}, réussite\u{a0}: {passed}, ignorée(s)\u{a0}: {skipped}",
    }
    // German.
    {
        built: ["Der Buildvorgang wurde erfolgreich ausgeführt.", "0 Fehler"],
        not_built: ["Fehler beim Buildvorgang.", "{1+} Fehler"],
        run_passed: "Der Testlauf war erfolgreich.",
        run_failed: "Fehler beim Testlauf.",
        run_stopped: ["Testlauf abgebrochen.", "Der Testlauf wurde mit dem Fehler*"],
        passed: "Bestanden", failed: "Fehler", skipped: "Übersprungen",
        counts: "Fehler: {failed}, erfolgreich: {passed}, übersprungen: {skipped}",
    }
    // Italian.
    {
        built: ["Compilazione completata.", "Errori: 0"],
        not_built: ["Compilazione NON RIUSCITA.", "Errori: {1+}"],
        run_passed: "L'esecuzione dei test è riuscita.",
        run_failed: "L'esecuzione dei test non è riuscita.",
        run_stopped: [
            "Esecuzione dei test interrotta.",
            "Esecuzione dei test annullata.",
            "Esecuzione dei test interrotta con errore*",
        ],
        passed: "Superato", failed: "Non superato", skipped: "Ignorato",
        counts: "Non superati: {failed}. Superati: {passed}. Ignorati: {skipped}",
    }
    // Polish.
    {
        built: ["Kompilacja powiodła się.", "Liczba błędów: 0"],
        not_built: ["Kompilacja NIE POWIODŁA SIĘ.", "Liczba błędów: {1+}"],
        run_passed: "Przebieg testu zakończony powodzeniem.",
        run_failed: "Przebieg testu nie powiódł się.",
        run_stopped: [
            "Przebieg testu został przerwany.",
            "Przebieg testu został anulowany.",
            "Przebieg testowy został przerwany z powodu błędu*",
        ],
        passed: "Powodzenie", failed: "Niepowodzenie", skipped: "Pominięto",
        counts: "niepowodzenie: {failed}, powodzenie: {passed}, pominięto: {skipped}",
    }
    // Czech.
    {
        built: ["Vytváření sestavení bylo úspěšně dokončeno.", "Počet chyb: 0"],
        not_built: ["Sestavení SE NEZDAŘILO.", "Počet chyb: {1+}"],
        run_passed: "Testovací běh byl úspěšný.",
        run_failed: "Testovací běh nebyl úspěšný.",
        run_stopped: [
            "Testovací běh se přerušil.",
            "Testovací běh se zrušil.",
            "Testovací běh se přerušil s chybou*",
        ],
        passed: "Úspěšné", failed: "Neúspěšné", skipped: "Přeskočeno",
        counts: "Neúspěšné: {failed}, Úspěšné: {passed}, Přeskočeno: {skipped}",
    }
    // Turkish.
    {
        built: ["Oluşturma başarılı oldu.", "0 Hata"],
        not_built: ["Oluşturma BAŞARISIZ OLDU.", "{1+} Hata"],
        run_passed: "Test Çalıştırması Başarılı.",
        run_failed: "Test Çalıştırması Başarısız.",
        run_stopped: [
            "Test Çalıştırması Durduruldu.",
            "Test Çalıştırması İptal Edildi.",
            "Test Çalıştırması * hatasıyla durduruldu.",
        ],
        passed: "Başarılı", failed: "Başarısız", skipped: "Atlandı",
        counts: "Başarısız: {failed}, Başarılı: {passed}, Atlanan: {skipped}",
    }
    // Russian.
    {
        built: ["Сборка успешно завершена.", "Ошибок: 0"],
        not_built: ["Ошибка сборки.", "Ошибок: {1+}"],
        run_passed: "Тестовый запуск выполнен.",
        run_failed: "Сбой тестового запуска.",
        run_stopped: ["Тестовый запуск прерван.", "Тестовый запуск отменен.", "Тестовый запуск прерван с ошибкой*"],
        passed: "Пройден", failed: "Не пройден", skipped: "Пропущен",
        counts: "не пройдено {failed}, пройдено {passed}, пропущено {skipped}",
    }
    // Japanese.
    {
        built: ["ビルドに成功しました。", "0 エラー"],
        not_built: ["ビルドに失敗しました。", "{1+} エラー"],
        run_passed: "テストの実行に成功しました。",
        run_failed: "テストの実行に失敗しました。",
        run_stopped: ["テスト実行が中止されました。", "テスト実行が取り消されました。", "テストの実行がエラー*"],
        passed: "成功", failed: "失敗", skipped: "スキップ",
        counts: "失敗: {failed}、合格: {passed}、スキップ: {skipped}",
    }
    // Korean.
    {
        built: ["빌드했습니다.", "오류 0개"],
        not_built: ["빌드하지 못했습니다.", "오류 {1+}개"],
        run_passed: "테스트를 실행했습니다.",
        run_failed: "테스트 실행이 실패했습니다.",
        run_stopped: ["테스트 실행이 중단되었습니다.", "테스트 실행이 취소되었습니다.", "테스트 실행이 * 오류로 인해 중단되었습니다."],
        passed: "통과", failed: "실패", skipped: "건너뜀",
        counts: "실패: {failed}, 통과: {passed}, 건너뜀: {skipped}",
    }
    // Simplified Chinese.
    {
        built: ["已成功生成。", "0 个错误"],
        not_built: ["生成失败。", "{1+} 个错误"],
        run_passed: "测试运行成功。",
        run_failed: "测试运行失败。",
        run_stopped: ["测试运行已中止。", "测试运行已取消。", "测试运行已中止，出现错误*"],
        passed: "已通过", failed: "失败", skipped: "已跳过",
        counts: "失败: {failed}，通过: {passed}，已跳过: {skipped}",
    }
    // Traditional Chinese.
    {
        built: ["建置成功。", "0 個錯誤"],
        not_built: ["建置失敗。", "{1+} 個錯誤"],
        run_passed: "測試回合成功。",
        run_failed: "測試回合失敗。",
        run_stopped: ["測試回合已中止。", "測試回合已取消。", "測試執行已中止，錯誤*"],
        passed: "已通過", failed: "失敗", skipped: "已跳過",
        counts: "失敗: {failed}，通過: {passed}，略過: {skipped}",
    }
};

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_names, check_outputs};

    #[test]
    fn builds() {
        check_outputs(&[
            ("    4 Aviso(s)\n    0 Erro(s)", "Built"),
            ("    4 Aviso(s)\n    10 Erro(s)", "CompileError"),
            ("Compilação com êxito.", "Built"),
            ("ÉCHEC de la build.", "CompileError"),
            ("    Ошибок: 0", "Built"),
            ("    Ошибок: 20", "CompileError"),
            ("    오류 0개", "Built"),
            ("    3 个错误", "CompileError"),
        ]);
    }

    #[test]
    fn verdicts() {
        check_outputs(&[
            ("Execução de Teste Bem-sucedida.", "Passed"),
            ("Falha na Execução de Teste.", "Failed"),
            ("L'esecuzione dei test non è riuscita.", "Failed"),
            ("Testlauf abgebrochen.", "Interrupted"),
            ("测试运行已中止，出现错误 X。", "Interrupted"),
        ]);
    }

    #[test]
    fn counts() {
        check_outputs(&[
            (
                "Aprovado!  – Com falha:  0, Aprovado:  7, Ignorado:  1, Total:  8",
                "7/0/1",
            ),
            (
                "Com falha! – Com falha:  2, Aprovado:  7, Ignorado:  0, Total:  9",
                "7/2/0",
            ),
            (
                "Ignorado!  – Com falha:  0, Aprovado:  0, Ignorado:  4, Total:  4",
                "0/0/4",
            ),
            (
                "Fehler!   : Fehler:  1, erfolgreich:  2, übersprungen:  0, gesamt:  3",
                "2/1/0",
            ),
            (
                "Échoué! - échec\u{a0}:  1, réussite\u{a0}:  2, ignorée(s)\u{a0}:  0, total",
                "2/1/0",
            ),
            (
                "Не пройден!: не пройдено  1, пройдено  2, пропущено  0, всего  3",
                "2/1/0",
            ),
            ("失敗!   -失敗:  1、合格:  2、スキップ:  0、合計:  3", "2/1/0"),
            ("已通过! - 失败:  0，通过:  2，已跳过:  0，总计:  2", "2/0/0"),
        ]);
    }

    #[test]
    fn names() {
        check_names(&[("  Com falha Shop.CartTests.Rounds [12 ms]", "-Shop.CartTests.Rounds")]);
    }
}
