<author lang="en"><documents>
<document><![CDATA[train again #beta old at arvo again train really :(]]></document>
<document><![CDATA[🌵 home at work night a servo the :)]]></document>
<document><![CDATA[craic night long home with zag good old &amp;]]></document>
<document><![CDATA[night zig brekkie rain really work :)]]></document>
<document><![CDATA[the really zig brekkie at long https://example.org/p]]></document>
<document><![CDATA[at old #alfa the train servo really new my rain @demo]]></document>
<document><![CDATA[good toque long at 🎈 so :)]]></document>
<document><![CDATA[friend arvo home 🌵 long train the night with !!!]]></document>
<document><![CDATA[#alfa really rain a a brekkie friend &amp;]]></document>
<document><![CDATA[arvo night morning so so #alfa home :)]]></document>
</documents></author>
