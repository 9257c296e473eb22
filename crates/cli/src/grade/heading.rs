//! Tells a heading from a student's record, and reads from it which columns hold the name.
//!
//! A record is a heading only on evidence: a row too many is seen at once, and a lost student is not.

use super::links;
use super::records::Record;

/// Commas separate these, and each is found as whole words, in any case.
const NAMES: &str = "name,names,fullname,nom,nombre,nome,naam,namn,navn,nimi,nama,nume,név,jméno,meno,ime,isim,\
    ad soyad,adı soyadı,họ và tên,họ tên,фио,піб,όνομα,ονοματεπώνυμο,שם,الاسم,نام,नाम,ชื่อ,姓名,名字,氏名,名前,이름,성명";
const PARTS_OF_NAMES: &str = "first name,last name,given name,family name,firstname,lastname,surname,vorname,\
    nachname,prénom,nom de famille,apellido,apellidos,cognome,sobrenome,apelido,voornaam,achternaam,förnamn,\
    efternamn,fornavn,efternavn,etternavn,etunimi,sukunimi,imię,nazwisko,příjmení,prezime,soyad,soyadı,имя,\
    фамилия,прізвище";
/// These count only as a whole cell, since a student may write `Student 2` or `no link`.
const STUDENTS: &str = "student,student name,étudiant,élève,estudiante,alumno,aluno,studente,schüler,öğrenci,\
    opiskelija,студент,学生,學生,학생";
const LINKS: &str = "link,links,url,answer,response,submission,lien,réponse,enlace,respuesta,antwort,abgabe,\
    resposta,risposta,länk,lenke,linkki,odkaz,bağlantı,tautan,ссылка,ответ,посилання,σύνδεσμος,קישור,الرابط,\
    链接,連結,リンク,링크";
const OTHERS: &str = "timestamp,email,e mail,username,id";

/// The index of the heading among `lead`, the records before the first that is surely a student's.
/// `handed_in` are those with a link in `column`.
pub fn find(lead: &[Record], handed_in: &[&Record], column: Option<usize>) -> Option<usize> {
    let is_bare_list = !handed_in.is_empty()
        && handed_in.iter().all(|record| record.filled().all(|cell| links::beside(cell).is_empty()));
    let has_columns = handed_in.iter().any(|record| record.filled().count() > 1);
    // A title may stand above the heading.
    let is_wide_enough = |record: &Record| {
        column.is_none_or(|column| !record.cell(column).is_empty())
            && (!has_columns || record.filled().count() > 1)
    };
    let has_known_word = |record: &Record| {
        record.cells.iter().enumerate().any(|(index, cell)| {
            let is_students_text = has_columns && Some(index) == column;
            let cell = links::beside(cell);
            is_one_of(&cell, LINKS)
                || is_bare_list && mentions(&cell, LINKS)
                || !is_students_text && (is_name(&cell) || mentions(&cell, OTHERS))
        })
    };
    // In any language, a heading has words where the records below have times, numbers or addresses.
    let stands_out = |record: &Record| {
        record.cells.iter().enumerate().any(|(index, cell)| {
            Some(index) != column
                && cell.starts_with(char::is_alphabetic)
                && !is_datum(cell)
                && !handed_in.is_empty()
                && handed_in.iter().all(|below| below.line == record.line || is_datum(below.cell(index)))
                && handed_in.iter().any(|below| below.line != record.line)
        })
    };
    let known = lead.iter().position(|record| is_wide_enough(record) && has_known_word(record));
    known.or_else(|| lead.iter().position(is_wide_enough).filter(|&first| stands_out(&lead[first])))
}

/// Each way to a student's name, best first: one column, or two that hold its parts.
pub fn name_columns(heading: &[String]) -> Vec<Vec<usize>> {
    let columns: Vec<usize> = (0..heading.len()).filter(|&column| is_name(&heading[column])).collect();
    let is_part = |column: usize| mentions(&heading[column], PARTS_OF_NAMES);
    let ways = columns.chunk_by(|&a, &b| a + 1 == b && (is_part(a) || is_part(b)));
    ways.map(<[usize]>::to_vec).collect()
}

pub fn is_address(cell: &str) -> bool {
    !cell.contains(char::is_whitespace)
        && cell.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

/// A date or a time of day, in figures.
pub fn is_time(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_ascii_digit()) && cell.matches([':', '/', '-', '.']).count() >= 2
}

fn is_datum(cell: &str) -> bool {
    cell.starts_with(char::is_numeric) || is_address(cell)
}

fn is_name(cell: &str) -> bool {
    mentions(cell, NAMES) || mentions(cell, PARTS_OF_NAMES) || is_one_of(cell, STUDENTS)
}

fn is_one_of(cell: &str, phrases: &str) -> bool {
    let cell = cell.trim_end_matches([':', '*', ' ']).to_lowercase();
    phrases.split(',').any(|phrase| phrase == cell)
}

fn mentions(cell: &str, phrases: &str) -> bool {
    let cell = cell.to_lowercase();
    let spaced = format!(" {} ", cell.replace(|c: char| !c.is_alphabetic(), " "));
    // From Devanagari on come the scripts that put no spaces between words, or have marks that are no letters.
    let is_unspaced = |phrase: &str| phrase.starts_with(|c| c >= '\u{900}');
    phrases.split(',').any(|phrase| {
        if is_unspaced(phrase) { cell.contains(phrase) } else { spaced.contains(&format!(" {phrase} ")) }
    })
}
