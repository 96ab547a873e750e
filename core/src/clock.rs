//! `strftime` in UTC, which every node of a cluster agrees on.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

const MONTHS: &str =
    "January February March April May June July August September October November December";
/// 1 January 1970 was a Thursday.
const WEEKDAYS: &str = "Thursday Friday Saturday Sunday Monday Tuesday Wednesday";

/// The time since 1970.
pub fn now() -> Duration {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
}

/// Formats a time since 1970, or gives the directive that is not supported.
pub fn format(time: Duration, pattern: &str) -> Result<String, String> {
    let (days, second) = (time.as_secs() / 86_400, time.as_secs() % 86_400);
    let (year, day_of_year) = split(days, 1970, &|year| 365 + u64::from(is_leap(year)));
    let (month, day) = split(day_of_year, 0, &|month| match month {
        1 => 28 + u64::from(is_leap(year)),
        3 | 5 | 8 | 10 => 30,
        _ => 31,
    });
    let name =
        |names: &'static str, index| names.split(' ').nth(index as usize).unwrap_or_default();
    let (month_name, weekday) = (name(MONTHS, month), name(WEEKDAYS, days % 7));

    let mut text = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        if c != '%' {
            text.push(c);
            continue;
        }
        text += &match chars.next() {
            Some('Y') => year.to_string(),
            Some('y') => format!("{:02}", year % 100),
            Some('m') => format!("{:02}", month + 1),
            Some('d') => format!("{:02}", day + 1),
            Some('j') => format!("{:03}", day_of_year + 1),
            Some('H') => format!("{:02}", second / 3600),
            Some('M') => format!("{:02}", second / 60 % 60),
            Some('S') => format!("{:02}", second % 60),
            Some('f') => format!("{:06}", time.subsec_micros()),
            Some('s') => time.as_secs().to_string(),
            Some('B') => month_name.to_owned(),
            Some('b') => month_name[..3].to_owned(),
            Some('A') => weekday.to_owned(),
            Some('a') => weekday[..3].to_owned(),
            Some('F') => format(time, "%Y-%m-%d")?,
            Some('T') => format(time, "%H:%M:%S")?,
            Some('%') => "%".to_owned(),
            other => return Err(format!("%{}", String::from_iter(other))),
        };
    }
    Ok(text)
}

fn is_leap(year: u64) -> bool {
    year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))
}

/// Counts `days` from the start of a year or a month. Gives the one that they end in, and the days left.
fn split(mut days: u64, mut period: u64, length: &dyn Fn(u64) -> u64) -> (u64, u64) {
    while days >= length(period) {
        days -= length(period);
        period += 1;
    }
    (period, days)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_those_of_the_date_command() {
        for (seconds, expected) in [
            (0, "Thu Jan 1970-01-01 00:00:00 001"),
            (951_868_799, "Tue Feb 2000-02-29 23:59:59 060"),
            (1_735_689_599, "Tue Dec 2024-12-31 23:59:59 366"),
            (4_107_542_400, "Mon Mar 2100-03-01 00:00:00 060"),
        ] {
            assert_eq!(
                format(Duration::from_secs(seconds), "%a %b %F %T %j").unwrap(),
                expected
            );
        }
        assert_eq!(format(Duration::ZERO, "%Q").unwrap_err(), "%Q");
    }
}
