//! Tells a heading from a student's record, and reads from it which columns hold the name and the address.
//!
//! A record is a heading only on evidence: a row too many is seen at once, and a lost student is not.

use super::records::Record;

/// Commas separate these. Each counts only as a whole cell, since `no link` and `Quiz name` mean other things.
const NAMES: &str = "name,names,fullname,nom,nombre,nome,naam,namn,navn,nimi,nama,nume,név,jméno,meno,ime,isim,\
    ad soyad,adı soyadı,họ và tên,họ tên,фио,піб,όνομα,ονοματεπώνυμο,שם,الاسم,نام,नाम,ชื่อ,姓名,名字,氏名,名前,이름,성명,\
    full name,student name,student's name,name and surname,first and last name,nom complet,nom et prénom,\
    nombre completo,nombre y apellidos,nome completo,nome e cognome,vor- und nachname,imię i nazwisko,学生姓名,\
    student,étudiant,élève,estudiante,alumno,aluno,studente,schüler,öğrenci,opiskelija,студент,学生,學生,학생";
const PARTS_OF_NAMES: &str = "first name,last name,given name,family name,firstname,lastname,surname,vorname,\
    nachname,prénom,nom de famille,apellido,apellidos,cognome,sobrenome,apelido,voornaam,achternaam,förnamn,\
    efternamn,fornavn,efternavn,etternavn,etunimi,sukunimi,imię,nazwisko,příjmení,prezime,soyad,soyadı,имя,\
    фамилия,прізвище";
const LINKS: &str = "link,links,url,answer,response,submission,lien,réponse,enlace,respuesta,antwort,abgabe,\
    resposta,risposta,länk,lenke,linkki,odkaz,bağlantı,tautan,ссылка,ответ,посилання,σύνδεσμος,קישור,الرابط,\
    链接,連結,リンク,링크";
const ADDRESSES: &str = "email,e-mail,mail,email address,e-mail address,student email,username,adresse e-mail,\
    courriel,e-mail-adresse,correo,correo electrónico,dirección de correo electrónico,endereço de e-mail,\
    адрес электронной почты,邮箱,メールアドレス,이메일";
const OTHERS: &str = "timestamp,id";

/// The index of the heading among `lead`, the records before the first that is surely a student's.
/// `handed_in` are those with a link in `column`.
pub fn find(lead: &[Record], handed_in: &[&Record], column: Option<usize>) -> Option<usize> {
    let has_columns = handed_in.iter().any(|record| record.filled().count() > 1);
    // A title may stand above the heading.
    let is_wide_enough = |record: &Record| {
        column.is_none_or(|column| !record.cell(column).is_empty())
            && (!has_columns || record.filled().count() > 1)
    };
    let known_words = |record: &Record| {
        let is_known = |&(index, cell): &(usize, &String)| {
            let is_students_text = has_columns && Some(index) == column;
            is_one_of(cell, &[LINKS])
                || !is_students_text && is_one_of(cell, &[NAMES, PARTS_OF_NAMES, ADDRESSES, OTHERS])
        };
        record.cells.iter().enumerate().filter(is_known).count()
    };
    // One word may be a surname, which is too little to pass over the records above it.
    let mut candidates = lead.iter().enumerate().filter(|(_, record)| is_wide_enough(record));
    let first = candidates.next()?;
    let found = if known_words(first.1) > 0 {
        Some(first)
    } else {
        candidates.find(|(_, record)| known_words(record) > 1)
    };
    found.map(|(index, _)| index)
}

/// Each way to a student's name, best first: one column, or two that hold its parts.
pub fn name_columns(heading: &[String]) -> Vec<Vec<usize>> {
    let is_part = |column: usize| is_one_of(&heading[column], &[PARTS_OF_NAMES]);
    let columns: Vec<usize> = (0..heading.len())
        .filter(|&column| is_part(column) || is_one_of(&heading[column], &[NAMES]))
        .collect();
    let ways = columns.chunk_by(|&a, &b| a + 1 == b && (is_part(a) || is_part(b)));
    ways.map(<[usize]>::to_vec).collect()
}

/// The columns for the student's own address. Any other may hold a teacher's or a partner's.
pub fn address_columns(heading: &[String]) -> Vec<usize> {
    (0..heading.len()).filter(|&column| is_one_of(&heading[column], &[ADDRESSES])).collect()
}

pub fn is_address(cell: &str) -> bool {
    !cell.contains(char::is_whitespace)
        && cell.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

/// A date or a time of day, in figures.
pub fn is_time(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_ascii_digit()) && cell.matches([':', '/', '-', '.']).count() >= 2
}

/// In any case, and also as a form asks for it: `Your name (in full):`.
fn is_one_of(cell: &str, lists: &[&str]) -> bool {
    let cell = cell.split('(').next().unwrap_or_default().to_lowercase().replace('_', " ");
    let cell = cell.trim_start_matches("what is ").trim_start_matches("your ");
    let cell = cell.trim_end_matches([':', '*', '?', ' ']);
    lists.iter().flat_map(|list| list.split(',')).any(|phrase| phrase == cell)
}
